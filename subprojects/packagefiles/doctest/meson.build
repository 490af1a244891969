# The headers alone, without the project's own tests and examples.
project('doctest', version: '2.5.0')

meson.override_dependency(
  'doctest',
  # Kernel sources are compiled by a generator, which takes flags and no dependencies.
  declare_dependency(include_directories: '.', variables: {'headers': meson.current_source_dir()}),
)
