device_library = static_library(
  'cuvette-device',
  'activities.cpp',
  'buffer.cpp',
  'cells.cpp',
  'device.cpp',
  'field_layout.cpp',
  'float16.cpp',
  'host_memory.cpp',
  'limits.cpp',
  'texture.cpp',
  # Not in a batch: the command takes host_memory, and has no backend for the rest.
  kwargs: library_options + {'override_options': cpp20},
)
