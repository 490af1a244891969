cases_library = static_library(
  'cuvette-cases',
  'axes.cpp',
  'listing.cpp',
  'numbers.cpp',
  'plan.cpp',
  'protocol.cpp',
  dependencies: json,
  kwargs: library_options,
)
