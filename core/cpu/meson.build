cpu_library = static_library(
  'cuvette-cpu',
  'checker/barriers.cpp',
  'checker/checker.cpp',
  'checker/ordering.cpp',
  'fibers.cpp',
  'instrumentation.cpp',
  'instruments.cpp',
  'intrinsics.cpp',
  'launch.cpp',
  'memory.cpp',
  'scheduler.cpp',
  'symbols.cpp',
  'texture.cpp',
  'warp.cpp',
  dependencies: [fibers, declare_dependency(include_directories: cpu_public)],
  kwargs: library_options,
)
cpu_backend = declare_dependency(link_with: cpu_library, include_directories: cpu_public)
