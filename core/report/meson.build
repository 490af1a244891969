report_library = static_library(
  'cuvette-report',
  'comparison.cpp',
  'exports.cpp',
  'progress.cpp',
  'ranking.cpp',
  'summary.cpp',
  'table.cpp',
  dependencies: json,
  kwargs: library_options + {'install': false},
)
