base_library = static_library(
  'cuvette-base',
  'files.cpp',
  'format.cpp',
  'json.cpp',
  'pages.cpp',
  'parallel.cpp',
  'process.cpp',
  'text.cpp',
  'units.cpp',
  kwargs: library_options + {'dependencies': [fmt, json, encodings, system_libraries]},
)
