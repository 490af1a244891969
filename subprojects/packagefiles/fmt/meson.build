# The headers alone, without the project's own tests and examples.
project('fmt', version: '9.1.0')

meson.override_dependency('fmt', declare_dependency(include_directories: 'include'))
