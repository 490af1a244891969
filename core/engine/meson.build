engine_library = static_library(
  'cuvette-engine',
  'case_list.cpp',
  'engine.cpp',
  'failure.cpp',
  'in_process.cpp',
  'launcher.cpp',
  'lazy_data.cpp',
  'measure/measure.cpp',
  'measure/sampler.cpp',
  'problem.cpp',
  'tracing.cpp',
  'verify/fill.cpp',
  'verify/guarded_buffer.cpp',
  'verify/mismatch.cpp',
  'verify/problem_data.cpp',
  'verify/verify.cpp',
  kwargs: library_options,
)

# Apart from the rest, because it replaces the C library's assert handler.
serve_library = static_library('cuvette-serve', 'serve.cpp', kwargs: library_options)
