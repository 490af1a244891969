device_library = static_library(
  'cuvette-device',
  'buffer.cpp',
  'cells.cpp',
  'field_layout.cpp',
  'limits.cpp',
  'texture.cpp',
  kwargs: library_options,
)
