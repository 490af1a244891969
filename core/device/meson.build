device_library = static_library(
  'cuvette-device',
  'buffer.cpp',
  'cells.cpp',
  'field_layout.cpp',
  'float16.cpp',
  'limits.cpp',
  'texture.cpp',
  kwargs: library_options,
)
