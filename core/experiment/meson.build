experiment_library = static_library(
  'cuvette-experiment',
  'case_runner.cpp',
  'comparison.cpp',
  'description.cpp',
  'engine.cpp',
  'fill.cpp',
  'guarded_buffer.cpp',
  'problem.cpp',
  'problem_data.cpp',
  'sampler.cpp',
  'scalars.cpp',
  kwargs: library_options,
)
