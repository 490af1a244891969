# A partial link takes Boost's context switch into this object, so that no user's host needs Boost.
linked_fibers = executable(
  'fibers',
  'fibers.cpp',
  cpp_args: '-fPIC',
  link_args: ['-r', '-nostdlib'],
  kwargs: library_options + {'dependencies': [fmt, fibers], 'override_options': cpp20},
)
fibers_object = custom_target(
  input: linked_fibers,
  output: 'fibers.o',
  # Weak, for a program that links Boost too.
  command: ['objcopy', '--wildcard', '--weaken-symbol=*_fcontext', '@INPUT@', '@OUTPUT@'],
)

cpu_library = static_library(
  'cuvette-cpu',
  'backend.cpp',
  'host_kernel.cpp',
  'intrinsics.cpp',
  'launch.cpp',
  'memory.cpp',
  'sanitizer_hooks.cpp',
  'scheduler.cpp',
  'symbols.cpp',
  'texture.cpp',
  fibers_object,
  kwargs: library_options + {
    'include_directories': [internal, public, cpu_public],
    'dependencies': [fmt, fibers.partial_dependency(compile_args: true, includes: true)],
  },
)
cpu_backend = declare_dependency(link_with: cpu_library, include_directories: cpu_public)
