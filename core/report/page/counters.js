// The tables of counters, as the command has worded them.

/// A cell is {text, number}.
function counterTables(run) {
  return run.counters.map(({title, columns, rows}) => {
    const sortable =
        columns.map((column, i) => ({
                      ...column,
                      value: (row) => (row[i].text ? (row[i].number ?? row[i].text) : undefined),
                      text: (row) => row[i].text
                    }));
    const table = sortableTable(sortable.filter((_, i) => rows.some((row) => row[i].text)), rows);
    table.prepend(html("h3", {}, words(title, run.label && `(${run.label})`)));
    return wide(table);
  });
}
