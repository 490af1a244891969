# Each experiment gets a test of its name: the cases in automatic.cpp.in, and those of NAME.cpp.
own_tests_folder = get_option('experiment_tests')
if own_tests_folder != ''
  own_tests_folder = meson.global_source_root() / own_tests_folder
elif get_option('experiments') == ''
  own_tests_folder = meson.current_source_dir()
endif
watched_folders += own_tests_folder != '' ? [own_tests_folder] : []

experiment_cases = []
foreach stem : stems['worker']
  # Included, since Meson lets no subproject compile a file of its parent.
  own_cases = own_tests_folder / stem + '.cpp'
  has_own = own_tests_folder != '' and fs.is_file(own_cases)
  experiment_cases += configure_file(
    input: 'automatic.cpp.in',
    output: stem + '.cpp',
    configuration: {
      'stem': stem,
      'own_cases': has_own ? f'#include "@own_cases@"' : '',
      'must_verify': (get_option('experiments') == '').to_string(),
      'lacks_cublas': (stem in need_cublas).to_string(),
    },
  )
endforeach

experiment_tests = executable(
  'experiment-tests',
  '../support/check_experiment.cpp',
  experiment_cases,
  cpp_args: get_option('experiment_flags'),
  link_with: [sweep_library, model_library, cases_library, device_library, results_library, base_library],
  dependencies: doctest_with_main,
  kwargs: test_options,
)
foreach stem : stems['worker']
  test(
    stem,
    experiment_tests,
    args: f'--source-file=*/@stem@.cpp',
    depends: workers['worker'],
    protocol: 'tap',
    suite: 'experiments',
    timeout: 600,
  )
endforeach
