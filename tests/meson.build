doctest = dependency('doctest', include_type: 'system')
test_options = {
  'include_directories': [internal, public, include_directories('.')],
  'override_options': cpp20 + {'optimization': '0'},
  'build_by_default': false,
}
test_main = static_library('test-main', 'support/main.cpp', dependencies: doctest, kwargs: test_options)
doctest_with_main = declare_dependency(link_with: test_main, dependencies: [doctest, fmt])

subdir('experiments')
if meson.is_subproject()
  subdir_done()
endif

# A new file in one of these folders is a new test.
unit_tests = files('device/activities.cpp', 'device/field_layout.cpp', 'device/jagged.cpp')
foreach name : ['base', 'cases', 'engine', 'experiment', 'model', 'report', 'results', 'simt', 'sweep']
  watched_folders += meson.current_source_dir() / name
  listing = run_command(python, folders_script, 'list', watched_folders[-1], '.cpp', check: true)
  foreach stem : listing.stdout().split()
    unit_tests += files(name / stem + '.cpp')
  endforeach
endforeach

core_tests = executable(
  'core-tests',
  unit_tests,
  cpp_args: '-DCUVETTE_TESTS="@0@"'.format(meson.current_source_dir()),
  link_with: [report_library, model_library, sweep_library, cases_library],
  dependencies: [doctest_with_main, backends['cpu']],
  kwargs: test_options,
)
test('core', core_tests, depends: workers['worker'], protocol: 'tap', suite: 'core', timeout: 120)

# The same kernels on both backends, so that the GPU vouches for what the emulator is held to.
kernel_tests = files(
  'cpu/intrinsics.cu',
  'cpu/threads.cu',
  'device/fields.cu',
  'device/kernel.cu',
  'device/objects.cu',
  'device/texture.cu',
  'experiment/in_process.cu',
)
doctest_flags = ['-I' + meson.current_source_dir()]
if doctest.type_name() == 'internal'
  doctest_flags += ['-isystem', doctest.get_variable('headers')]
endif
foreach flavor, backend : backends
  program = executable(
    'kernel-tests-' + flavor,
    kernels[flavor].process(
      kernel_tests,
      flavor == 'gpu' ? 'device/thrust.cu' : [],
      extra_args: doctest_flags,
    ),
    'device/allocations.cpp',
    dependencies: [doctest_with_main, backend],
    kwargs: test_options,
  )
  test('kernels-' + flavor, program, protocol: 'tap', suite: 'core', timeout: 300)
endforeach

if has_gpu
  fatbin = custom_target(
    input: 'programs/runtime_kernels.cu',
    output: 'kernels.fatbin',
    command: [nvcc, '-std=c++20', '-arch=sm_90', '-lineinfo', '--no-compress', '-fatbin', '@INPUT@', '-o', '@OUTPUT@'],
  )
  ptx_tests = executable(
    'ptx-tests',
    'ptx/damaged_input.cpp',
    'ptx/machine_code.cpp',
    cpp_args: '-DCUVETTE_FATBIN="@0@"'.format(fatbin.full_path()),
    link_with: [executor_library, reader_library, simt_library, base_library],
    dependencies: doctest_with_main,
    kwargs: test_options,
  )
  test('ptx', ptx_tests, depends: fatbin, protocol: 'tap', suite: 'core', timeout: 300)
endif

foreach name, program : examples
  test(name, program, suite: 'examples')
endforeach

tap = files('support/tap.py')
command_environment = {'CUVETTE_BUILD_FOLDER': meson.project_build_root()}
test('folders', python, args: [tap, files('test_folders.py')], protocol: 'tap', suite: 'core')
all_workers = []
foreach suite, programs : workers
  all_workers += suite == 'unseen' ? [] : programs
endforeach
watched_folders += meson.current_source_dir() / 'cli'
listing = run_command(python, folders_script, 'list', watched_folders[-1], '.py', check: true)
foreach stem : listing.stdout().split()
  name = stem.substring(5)  # after 'test_'
  test(
    'cli-' + name,
    python,
    args: [tap, files(f'cli/test_@name@.py')],
    env: command_environment,
    depends: [cuvette, all_workers, preloaded_runtime],
    protocol: 'tap',
    suite: 'cli',
    timeout: 900,
    # First, since it mostly waits.
    priority: name == 'slurm' ? 1 : 0,
    # Those that time a GPU need it to themselves.
    is_parallel: name != 'measuring',
  )
endforeach

# These build the committed tree anew, or install compilers, so they run only when their suite is
# asked for.
foreach name, suite : {'installed': 'packaging', 'subproject': 'packaging', 'tarball': 'packaging', 'others': 'toolchains'}
  test(
    name,
    python,
    args: [tap, files(f'@suite@/test_@name@.py')],
    env: command_environment,
    depends: suite == 'toolchains' ? [cuvette, archives['cpu']] : [],
    protocol: 'tap',
    suite: suite,
    timeout: 3000,
  )
endforeach
add_test_setup('default', exclude_suites: ['packaging', 'toolchains'], is_default: true)

subdir('benchmarks')
