configure_file(
  input: 'config.hpp.in',
  output: 'config.hpp',
  configuration: {
    'version': meson.project_version(),
    'has_gpu': has_gpu.to_string(),
    'support_from_bin': fs.relative_to(
      get_option('prefix') / support_folder,
      get_option('prefix') / get_option('bindir'),
    ),
    'support_in_build': meson.project_build_root() / 'apps',
    'support_installed': get_option('prefix') / support_folder,
  },
)
config = declare_dependency(include_directories: include_directories('.'))

runner_library = static_library(
  'cuvette-runner',
  'axes.cpp',
  'build_cache.cpp',
  'dispatcher.cpp',
  'interruption.cpp',
  'laboratory.cpp',
  'listing.cpp',
  'numbers.cpp',
  'plan.cpp',
  'programs.cpp',
  'protocol.cpp',
  'resume.cpp',
  'run_case.cpp',
  'sanitizer.cpp',
  'slurm.cpp',
  'worker.cpp',
  dependencies: json,
  kwargs: library_options,
)

# Apart from the rest, because it replaces the C library's assert handler.
serve_library = static_library('cuvette-serve', 'serve.cpp', kwargs: library_options)
