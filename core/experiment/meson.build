experiment_library = static_library(
  'cuvette-experiment',
  'description.cpp',
  'scalars.cpp',
  kwargs: library_options,
)
