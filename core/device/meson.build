device_library = static_library(
  'cuvette-device',
  'buffer.cpp',
  'cells.cpp',
  'device.cpp',
  'field_layout.cpp',
  'float16.cpp',
  'host_memory.cpp',
  'limits.cpp',
  'texture.cpp',
  kwargs: library_options,
)
