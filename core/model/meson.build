model_library = static_library(
  'cuvette-model',
  'advice.cpp',
  'calibration.cpp',
  'fit.cpp',
  'machine.cpp',
  'prediction.cpp',
  'series.cpp',
  kwargs: library_options + {'dependencies': [fmt, json]},
)
machine_profiles = files('machines/h100.json', 'machines/h200.json')
