# The headers alone, without the project's own tests and examples.
project('cli11', version: '2.3.2')

meson.override_dependency('CLI11', declare_dependency(include_directories: 'include'))
