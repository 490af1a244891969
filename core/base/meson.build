base_library = static_library(
  'cuvette-base',
  'encoding.cpp',
  'files.cpp',
  'pages.cpp',
  'parallel.cpp',
  'process.cpp',
  'text.cpp',
  'units.cpp',
  dependencies: system_libraries,
  kwargs: library_options,
)
