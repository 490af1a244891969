flavors = has_gpu ? ['cpu', 'check', 'gpu'] : ['cpu', 'check']
watched_folders = []
stems = {}
workers = {}

foreach suite, folder : suites
  listing = run_command(python, folders_script, 'list', folder, '.cu', check: false)
  if listing.returncode() != 0
    error(listing.stderr().strip())
  endif
  stems += {suite: listing.stdout().split()}
  watched_folders += folder
  is_main = suite == 'worker'

  registry = ''
  foreach stem : stems[suite]
    registry += f'CUVETTE_EXPERIMENT(@stem@)'
  endforeach
  revision = vcs_tag(
    input: 'worker/revision.cpp.in',
    output: f'@suite@-revision.cpp',
    command: ['git', '-C', folder, 'describe', '--always', '--dirty', '--exclude', '*'],
    fallback: '',
  )

  programs = []
  foreach flavor : flavors
    is_shipped = is_main or (suite == 'probes' and flavor == 'gpu')
    objects = []
    foreach stem : stems[suite]
      # Meson lets no subproject take its parent's file as an input, so the depfile stands for it.
      source = folder / stem + '.cu'
      objects += custom_target(
        output: f'@suite@-@flavor@-@stem@.o',
        depfile: f'@suite@-@flavor@-@stem@.o.d',
        command: [bash, compile_script, flavor, 'experiment', source, '@OUTPUT@']
        + kernel_compilers[flavor]
        + (is_main ? get_option('experiment_flags') : []),
      )
    endforeach
    programs += executable(
      f'@suite@-@flavor@',
      'worker/main.cpp',
      revision,
      objects,
      cpp_args: '-DCUVETTE_EXPERIMENTS=' + registry,
      link_args: is_main ? get_option('experiment_link_flags') : [],
      link_with: [serve_library, cases_library],
      dependencies: flavor == 'gpu' ? [backends['gpu'], cublas] : backends['cpu'],
      override_options: cpp20,
      build_by_default: is_shipped,
      install: is_shipped,
      install_dir: support_folder,
      install_rpath: flavor == 'gpu' ? ':'.join(toolkit_libraries) : '',
    )
  endforeach
  workers += {suite: programs}
endforeach

cuvette = executable(
  'cuvette',
  'cli/calibrate.cpp',
  'cli/check.cpp',
  'cli/compare.cpp',
  'cli/completion.cpp',
  'cli/list.cpp',
  'cli/log.cpp',
  'cli/main.cpp',
  'cli/merge.cpp',
  'cli/model.cpp',
  'cli/new.cpp',
  'cli/options.cpp',
  'cli/output.cpp',
  'cli/parser.cpp',
  'cli/predict.cpp',
  'cli/report.cpp',
  'cli/run.cpp',
  'cli/submit.cpp',
  'cli/sweep.cpp',
  'cli/tune.cpp',
  include_directories: [internal, public],
  link_with: [report_library, sweep_library, model_library, cases_library, device_library, results_library, base_library],
  dependencies: [
    config,
    fmt,
    dependency('CLI11', version: '>=2.1', include_type: 'system'),
    dependency('spdlog', include_type: 'system').partial_dependency(compile_args: true, includes: true),
  ],
  # Nothing here is hot, and optimizing CLI11 and spdlog would triple the build time.
  override_options: cpp20 + {'optimization': '0'},
  install: true,
)
meson.override_find_program('cuvette', cuvette)

# What the command reads at run time lies beside the workers, in the build tree and once installed.
support_files = files(
  '../scripts/build/build-worker',
  '../scripts/build/compile-kernels',
  '../scripts/build/gpu-architectures',
  'cli/starter.cu',
)
foreach file : support_files + machine_profiles + report_assets
  configure_file(input: file, output: '@PLAINNAME@', copy: true, install_dir: support_folder)
endforeach
install_data(
  'cli/cuvette.bash',
  rename: 'cuvette',
  install_dir: get_option('datadir') / 'bash-completion/completions',
)
install_data('worker/main.cpp', install_dir: support_folder)

# Where build-worker finds things: by absolute path in the build tree, relative to itself once installed.
worker_libraries = [serve_library, cases_library] + engine_libraries
from_support = {}
foreach place : ['includedir', 'libdir']
  path = fs.relative_to(get_option('prefix') / get_option(place), get_option('prefix') / support_folder)
  from_support += {place: f'"$here/@path@"'}
endforeach
in_build = {
  'headers': '"' + '" "'.join(header_folders) + '"',
  'cpu_headers': f'"@cpu_header_folder@"',
  'main': '"' + meson.current_source_dir() / 'worker/main.cpp"',
  'cxx': find_program(cpp.cmd_array()[-1]).full_path(),
  'nvcc': has_gpu ? nvcc.full_path() : '',
  'gpu_libraries': '',
}
installed = in_build + {
  'headers': from_support['includedir'],
  'cpu_headers': from_support['includedir'] + '/cuvette-cpu',
  'main': '"$here/main.cpp"',
}
foreach flavor, backend : {'cpu': cpu_library} + (has_gpu ? {'gpu': cuda_library} : {})
  built = flavor == 'cpu' and fibers.type_name() != 'internal' ? '-l:libboost_context.a' : ''
  moved = built
  foreach library : worker_libraries + backend
    built += ' "' + library.full_path() + '"'
    moved += ' ' + from_support['libdir'] / fs.name(library.full_path())
  endforeach
  in_build += {flavor + '_libraries': built}
  installed += {flavor + '_libraries': moved}
endforeach
locations = files('../scripts/build/locations.sh.in')
configure_file(input: locations, output: 'locations.sh', configuration: in_build)
install_data(
  configure_file(input: locations, output: 'installed-locations.sh', configuration: installed),
  rename: 'locations.sh',
  install_dir: support_folder,
)

if not meson.is_subproject()
  subdir('examples')
endif
