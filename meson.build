project(
  'cuvette',
  'cpp',
  version: '0.1.0',
  meson_version: '>=1.7',
  default_options: ['cpp_std=c++20', 'optimization=2', 'debug=false', 'warning_level=2'],
)

fs = import('fs')
cpp = meson.get_compiler('cpp')
if cpp.get_id() != 'gcc' or cpp.version().version_compare('<12')
  error('Cuvette needs g++ 12 or later, whose instrumentation its kernel sanitizer builds on')
endif

bash = find_program('bash')
python = find_program('python3')
folders_script = files('scripts/build/folders.py')
compile_script = files('scripts/build/compile-kernels')
architectures_script = files('scripts/build/gpu-architectures')
support_folder = get_option('libexecdir') / 'cuvette'
# A parent project's standard may be older.
cpp20 = {'cpp_std': 'c++20'}

subdir('core')

# Each suite is a folder of experiments, from which apps/ builds the workers NAME-FLAVOR.
suites = {'probes': meson.project_source_root() / 'apps/probes'}
subdir('experiments')
if not meson.is_subproject()
  suites += {'fixtures': meson.project_source_root() / 'tests/fixtures'}
  suites += {'corpus': meson.project_source_root() / 'tests/corpus'}
  suites += {'benchmarks': meson.project_source_root() / 'tests/benchmarks/experiments'}
  suites += {'unseen': meson.project_source_root() / 'tests/benchmarks/unseen'}
endif
subdir('apps')
subdir('tests')

meson.add_postconf_script(python, folders_script, 'watch', watched_folders)
summary({'GPU backend': has_gpu, 'Experiments': stems['worker']}, bool_yn: true, list_sep: ' ')
