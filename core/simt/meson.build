simt_library = static_library(
  'cuvette-simt',
  'checker/barriers.cpp',
  'checker/checker.cpp',
  'checker/ordering.cpp',
  'kernel.cpp',
  'regions.cpp',
  'tracer/footprint.cpp',
  'tracer/session.cpp',
  'tracer/tracer.cpp',
  'warp.cpp',
  kwargs: library_options,
)
