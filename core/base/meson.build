base_library = static_library(
  'cuvette-base',
  'files.cpp',
  'format.cpp',
  'pages.cpp',
  'parallel.cpp',
  'process.cpp',
  'text.cpp',
  'units.cpp',
  kwargs: library_options + {'dependencies': [fmt, system_libraries]},
)
