simt_sources = files(
  'checker/barriers.cpp',
  'checker/checker.cpp',
  'checker/ordering.cpp',
  'tracer/footprint.cpp',
  'tracer/tracer.cpp',
  'warp.cpp',
)
