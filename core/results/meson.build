results_library = static_library(
  'cuvette-results',
  'baselines.cpp',
  'compare.cpp',
  'file.cpp',
  'json.cpp',
  'merge.cpp',
  'record.cpp',
  'record_json.cpp',
  'statistics.cpp',
  kwargs: library_options + {'dependencies': [fmt, json, encodings]},
)
