# On its own, since it reads fmt's headers in another way. All its code is fmt's, in which g++ 13
# sees overruns that are none.
format_library = static_library(
  'cuvette-format',
  'format.cpp',
  dependencies: fmt,
  override_options: cpp20,
  cpp_args: '-w',
)

base_library = static_library(
  'cuvette-base',
  'file_claim.cpp',
  'files.cpp',
  'json.cpp',
  'json_parser.cpp',
  'pages.cpp',
  'parallel.cpp',
  'process.cpp',
  'program_symbols.cpp',
  'rehearsal.cpp',
  'text.cpp',
  'units.cpp',
  link_whole: format_library,
  kwargs: library_options + {'dependencies': [fmt, json, encodings, system_libraries]},
)
