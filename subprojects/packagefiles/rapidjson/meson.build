# The headers alone, without the project's own tests and examples.
project('rapidjson', version: '1.1.0')

meson.override_dependency('RapidJSON', declare_dependency(include_directories: 'include'))
