# The headers alone, without the project's own tests and examples.
project('doctest', version: '2.5.0')

meson.override_dependency('doctest', declare_dependency(include_directories: '.'))
