results_library = static_library(
  'cuvette-results',
  'baselines.cpp',
  'case_id.cpp',
  'compare.cpp',
  'doubts.cpp',
  'file.cpp',
  'merge.cpp',
  'record.cpp',
  'record_json.cpp',
  'statistics.cpp',
  'writer.cpp',
  kwargs: library_options + {'dependencies': [fmt, json]},
)
