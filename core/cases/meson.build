cases_library = static_library(
  'cuvette-cases',
  'axes.cpp',
  'catalog.cpp',
  'listing.cpp',
  'numbers.cpp',
  'plan.cpp',
  'protocol.cpp',
  kwargs: library_options + {'dependencies': [fmt, json]},
)
