cpu_library = static_library(
  'cuvette-cpu',
  'backend.cpp',
  'fibers.cpp',
  'host_kernel.cpp',
  'intrinsics.cpp',
  'launch.cpp',
  'memory.cpp',
  'sanitizer_hooks.cpp',
  'scheduler.cpp',
  'symbols.cpp',
  'texture.cpp',
  kwargs: library_options + {'dependencies': [fmt, fibers, declare_dependency(include_directories: cpu_public)]},
)
cpu_backend = declare_dependency(link_with: cpu_library, include_directories: cpu_public)
