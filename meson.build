project(
  'cuvette',
  'cpp',
  version: '0.1.0',
  meson_version: '>=1.7',
  default_options: [
    'cpp_std=c++20',
    'optimization=2',
    'debug=false',
    'warning_level=2',
    'pkgconfig.relocatable=true',
  ],
)

fs = import('fs')
cpp = meson.get_compiler('cpp')
bash = find_program('bash')
python = find_program('python3')
folders_script = files('scripts/build/folders.py')
compile_script = files('scripts/build/compile-kernels')
prefix = get_option('prefix')
support_folder = get_option('libexecdir') / 'cuvette'
# A parent project's standard may be older.
cpp20 = {'cpp_std': 'c++20'}
# Parsing the standard library is most of a small file's time, so several are compiled as one. That
# halves a first build, and means that the private names of a folder's files must differ.
batched = cpp20 + {'unity': 'on', 'unity_size': 10}

subdir('scripts/build')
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
summary(
  {
    'GPU backend': has_gpu ? f'CUDA @cuda_version@, for @gpu_architectures@' : f'none: @why_no_gpu@',
    'CUPTI': toolchain.get('cupti', '') != '',
    'Experiments': stems['worker'],
  },
  bool_yn: true,
  list_sep: ' ',
)
