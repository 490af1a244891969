engine_library = static_library(
  'cuvette-engine',
  'case_runner.cpp',
  'engine.cpp',
  'lazy_data.cpp',
  'measure/sampler.cpp',
  'problem.cpp',
  'tracing.cpp',
  'verify/fill.cpp',
  'verify/guarded_buffer.cpp',
  'verify/mismatch.cpp',
  'verify/problem_data.cpp',
  kwargs: library_options,
)

# Apart from the rest, because it replaces the C library's assert handler.
serve_library = static_library('cuvette-serve', 'serve.cpp', kwargs: library_options)
