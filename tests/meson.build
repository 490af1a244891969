if not meson.is_subproject()
  subdir('benchmarks')
endif
