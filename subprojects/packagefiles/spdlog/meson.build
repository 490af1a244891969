# The headers alone, without the project's own tests and examples.
project('spdlog', version: '1.17.0')

meson.override_dependency('spdlog', declare_dependency(include_directories: 'include'))
