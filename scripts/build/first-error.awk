# Reads what g++, nvcc or the linker wrote, and prints the first error at the user's own line, as
# PATH:LINE: error: TEXT. The environment's SOURCE is the file, and STRUCT its experiment.
# Give it to awk as text: with -f, the mawk of Ubuntu 24.04 reads stray bytes into a program of more
# than 4096.

function is_users(path) {
  return path == source || (path ~ /^\// && path !~ libraries)
}

# Sets `path` and `line`, if the text starts with a place in the spelling of either compiler.
function read_place(text) {
  if (!match(text, /:[0-9]+[:,]|\([0-9]+\): /)) return 0
  path = substr(text, 1, RSTART - 1)
  line = substr(text, RSTART + 1) + 0
  return 1
}

function add_error(text) {
  sub(/^static assertion failed(:| with) /, "", text)
  if (text ~ /^"cuvette: .*"$/) text = substr(text, 2, length(text) - 2)
  message[++errors] = text
  variant[errors] = context_variant
  if (is_users(path)) {
    place[errors] = path ":" line
    is_direct[errors] = 1
  } else {
    place[errors] = context_place
  }
  error_path = path
  in_context = 0
}

# g++ tells before an error how it got there, and does not repeat that for the next.
function add_context() {
  if (!in_context) context_place = context_variant = ""
  in_context = 1
  if (context_place == "" && line && is_users(path)) context_place = path ":" line
  if (context_variant == "") context_variant = variant_in($0)
}

function add_note() {
  if (errors && place[errors] == "" && is_users(path)) place[errors] = path ":" line
}

function variant_in(text) {
  if (!match(text, /[ [](V|Variant) ?= ?[A-Za-z0-9_:]+/)) return ""
  text = substr(text, RSTART, RLENGTH)
  sub(/.*[:= ]/, "", text)
  return text
}

# PTX writes a path as a C string, with the bytes outside ASCII in octal.
function unquoted(text,    plain, code) {
  sub(/^[^"]*"/, "", text)
  while (match(text, /["\\]/) && substr(text, RSTART, 1) != "\"") {
    plain = plain substr(text, 1, RSTART - 1)
    text = substr(text, RSTART + 1)
    code = text ~ /^[0-7][0-7][0-7]/ ? 64 * substr(text, 1, 1) + 8 * substr(text, 2, 1) + substr(text, 3, 1) : 0
    plain = plain (code ? sprintf("%c", code) : substr(text, 1, 1))
    text = substr(text, code ? 4 : 2)
  }
  return plain substr(text, 1, RSTART - 1)
}

# ptxas counts the lines of the PTX, whose .loc lines lead back to the source.
function read_ptx_place(ptx, last,    text, words, count, file, depth, lines, files, i) {
  while ((getline text < ptx) > 0) {
    split(text, words)
    if (++count <= last && words[1] == ".loc") {
      depth = text ~ /inlined_at/ ? depth + 1 : 1
      file[depth] = words[2]
      lines[depth] = words[3]
    }
    if (words[1] == ".file") files[words[2]] = unquoted(text)
  }
  close(ptx)
  for (i = depth; i > 0 && !is_users(path); --i) {
    path = files[file[i]]
    line = lines[i]
  }
}

# The first line of the source, from number `first` on, that has this outside a comment.
function find_line(pattern, first,    text, count, found) {
  while (!found && (getline text < source) > 0) {
    if (text !~ /\/\/ *cuvette: *-/) sub(/\/\/.*/, "", text)
    if (++count >= first && (" " text " ") ~ pattern) found = count
  }
  close(source)
  return found
}

function word(name) { return "[^A-Za-z0-9_]" name "[^A-Za-z0-9_]" }

# Cuvette's templates are instantiated from a generated unit, so the compiler names no line of the
# user's. That of the hook, of the variant or of the experiment is the nearest.
function nearest_line(error,    text, start, name) {
  text = message[error]
  if (ENVIRON["STRUCT"] != "") start = find_line("(struct|class)" word(ENVIRON["STRUCT"]), 1)
  if (variant[error] != "") {
    name = "(struct|class)" word(variant[error])
    start = find_line(name, start) ? find_line(name, start) : start
  }
  if (match(text, /cannot find -l[A-Za-z0-9_]+/)) {
    name = "cuvette:.*" substr(text, RSTART + 14, RLENGTH - 14)
  } else if (match(text, /[`'][A-Za-z_][A-Za-z0-9_:]*['(<]/) && text !~ /has no kernel/) {
    name = substr(text, RSTART + 1, RLENGTH - 2)
    sub(/.*:/, "", name)
    name = word(name)
  } else {
    return start ? start : 1
  }
  return find_line(name, start) ? find_line(name, start) : start ? start : 1
}

BEGIN {
  source = ENVIRON["SOURCE"]
  libraries = "/include/(cuvette|cuvette-cpu|c\\+\\+)/|/core/cpu/include/|/bin/\\.\\./" \
              "|^/usr/(local/)?(include|lib)/|^/(usr/local|opt)/cuda[^/]*/|\\.o\\.(cu$|kept/)"
}

{ path = line = "" }

/^(In file included|  *) from / {
  if ($1 == "In") in_context = 0
  read_place(substr($0, index($0, "from ") + 5))
  add_context()
  next
}

# nvcc tells it afterwards.
/^ .* at line [0-9]+( of .*)?$/ {
  if (variant[errors] == "") variant[errors] = variant_in($0)
  match($0, / at line [0-9]+( of .*)?$/)
  line = substr($0, RSTART + 9) + 0
  path = substr($0, RSTART + 9)
  if (!sub(/^[0-9]+ of /, "", path)) path = error_path
  add_note()
  next
}

/^ / { next }

/^ptxas .*(error|fatal) +: / {
  if (match($0, /, line [0-9]+; /)) read_ptx_place(substr($0, 7, RSTART - 7), substr($0, RSTART + 7) + 0)
  add_error(substr($0, match($0, /(error|fatal) +: /) + 10))
  next
}

match($0, /undefined reference to |cannot find -l/) {
  text = substr($0, RSTART)
  sub(/^[^:]*ld: /, "")
  read_place($0)
  add_error(text)
  next
}

match($0, /(^|: )((fatal|catastrophic|internal compiler) )?[Ee]rror( #[-0-9D]+)?: |^nvcc (fatal|error) +: /) {
  text = substr($0, RSTART + RLENGTH)
  read_place(substr($0, 1, RSTART + 1))
  add_error(text)
  next
}

/: (In |At global scope)|:   (recursively )?(required|in )/ {
  if ($0 ~ /: (In |At global scope)/) in_context = 0
  read_place($0)
  add_context()
  next
}

/: note: |\): here$/ && read_place($0) { add_note() }

END {
  if (!errors) exit
  # What a static_assert of Cuvette's says is worth more than what else broke in its templates.
  chosen = 1
  for (i = errors; i > 0 && !is_direct[1]; --i) if (message[i] ~ /^cuvette: /) chosen = i
  if (place[chosen] == "") place[chosen] = source ":" nearest_line(chosen)
  print place[chosen] ": error: " message[chosen]
}
