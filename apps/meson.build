# These two alone include CLI11 and spdlog, which take three times as long to build if optimized.
plumbing = static_library(
  'cuvette-plumbing',
  'cli/log.cpp',
  'cli/parser.cpp',
  include_directories: [internal, public],
  dependencies: [
    config,
    fmt,
    dependency('CLI11', version: '>=2.1', include_type: 'system'),
    dependency('spdlog', include_type: 'system').partial_dependency(compile_args: true, includes: true),
  ],
  override_options: cpp20 + {'optimization': '0'},
)

cuvette = executable(
  'cuvette',
  'cli/broken_files.cpp',
  'cli/build.cpp',
  'cli/build_options.cpp',
  'cli/calibrate.cpp',
  'cli/check.cpp',
  'cli/compare.cpp',
  'cli/completion.cpp',
  'cli/draft.cpp',
  'cli/exec.cpp',
  'cli/explain.cpp',
  'cli/kernel_scan.cpp',
  'cli/launches.cpp',
  'cli/list.cpp',
  'cli/main.cpp',
  'cli/merge.cpp',
  'cli/model.cpp',
  'cli/new.cpp',
  'cli/options.cpp',
  'cli/output.cpp',
  'cli/predict.cpp',
  'cli/report.cpp',
  'cli/run.cpp',
  'cli/submit.cpp',
  'cli/sweep.cpp',
  'cli/tune.cpp',
  include_directories: [internal, public],
  # The linker keeps the first copy of each template, so the unoptimized ones come last.
  link_with: [report_library, sweep_library, model_library, cases_library, device_library, results_library, base_library, plumbing],
  dependencies: [config, fmt],
  override_options: batched + {'optimization': '1'},
  install: true,
)
meson.override_find_program('cuvette', cuvette)

install_data(
  'cli/cuvette.bash',
  rename: 'cuvette',
  install_dir: get_option('datadir') / 'bash-completion/completions',
)

# `cuvette exec` preloads this. It takes the name of NVIDIA's library, which is then never loaded.
preloaded_runtime = []
if has_gpu
  stand_ins = custom_target(
    output: 'stand_ins.cpp',
    command: [bash, stand_ins_script, toolchain['libraries']],
    capture: true,
    depend_files: files('../scripts/build/cuda-libraries.sh'),
  )
  preloaded_runtime = shared_module(
    'cuvette-runtime',
    preloaded_source,
    stand_ins,
    link_whole: emulator_libraries,
    link_with: [simt_library, device_library, base_library],
    link_args: [
      f'-Wl,-soname,libcudart.so.@cuda_major@,--no-undefined',
      '-Wl,--version-script=' + runtime_exports.full_path(),
    ],
    install: true,
    install_dir: support_folder,
    # In one batch, the stand-ins would clash with NVIDIA's declarations.
    kwargs: ptx_options + {'override_options': cpp20},
  )
endif

# What the command reads at run time lies beside the workers, in the build tree and once installed.
recipe_files = []
foreach file : support_scripts + files('worker/main.cpp')
  recipe_files += configure_file(input: file, output: '@PLAINNAME@', copy: true, install_dir: support_folder)
endforeach
foreach file : files('cli/draft.cu.in', 'cli/starter.cu') + machine_profiles + report_assets
  configure_file(input: file, output: '@PLAINNAME@', copy: true, install_dir: support_folder)
endforeach

# Where those scripts find things: by absolute path in the build tree, relative to them once installed.
from_support = {}
foreach place : ['includedir', 'libdir']
  path = fs.relative_to(prefix / get_option(place), prefix / support_folder)
  from_support += {place: f'"$here/@path@"'}
endforeach
in_build = {
  'headers': '"' + '" "'.join(header_folders) + '"',
  'cpu_headers': f'"@cpu_header_folder@"',
  'cxx': toolchain['cxx'],
  'nvcc': toolchain.get('nvcc', ''),
  'cuda': cuda_version,
  'gpu_library': '',
  'ptx_library': '',
}
installed = in_build + {
  'headers': from_support['includedir'],
  'cpu_headers': from_support['includedir'] + '/cuvette-cpu',
}
foreach flavor, archive : archives
  in_build += {flavor + '_library': '"' + archive.full_path() + '"'}
  installed += {flavor + '_library': from_support['libdir'] / fs.name(archive.full_path())}
endforeach
configure_file(input: locations, output: 'locations.sh', configuration: in_build)
install_data(
  configure_file(input: locations, output: 'installed-locations.sh', configuration: installed),
  rename: 'locations.sh',
  install_dir: support_folder,
)

recipe = [bash, meson.current_build_dir() / 'worker-recipe', toolchain_settings]
watched_folders = []
stems = {}
workers = {}

# The gallery's files that call cuBLAS stay off the GPU if the toolkit lacks it.
need_cublas = []
if has_gpu and toolchain['cublas'] == '' and get_option('experiments') == ''
  foreach path : run_command('grep', '-rlF', 'cuvette/cublas.cuh', suites['worker'], check: false).stdout().splitlines()
    need_cublas += fs.stem(path)
  endforeach
  message('The toolkit has no cuBLAS, so these are built for the CPU alone:', ' '.join(need_cublas))
endif

foreach suite, folder : suites
  listing = run_command(python, folders_script, 'list', folder, '.cu', check: false)
  if listing.returncode() != 0
    error(listing.stderr().strip())
  endif
  stems += {suite: listing.stdout().splitlines()}
  watched_folders += folder
  is_main = suite == 'worker'
  # vcs_tag would start Python on every build.
  revision = custom_target(
    output: f'@suite@-revision',
    command: [bash, revision_script, folder, '@OUTPUT@'],
    build_always_stale: true,
    build_by_default: false,
  )

  compiled = {}
  foreach flavor : has_gpu ? ['cpu', 'check', 'gpu', 'unoptimized'] : ['cpu', 'check']
    by_nvcc = flavor in ['gpu', 'unoptimized']
    own_flags = (by_nvcc ? [] : cxx_flags) + (is_main ? get_option('experiment_flags') : [])
    if suite == 'probes' and flavor == 'gpu'
      own_flags += toolchain['library_gencode'].split()[0]  # the oldest PTX, to calibrate any GPU
    endif
    objects = []
    foreach stem : stems[suite]
      if is_main and by_nvcc and stem in need_cublas
        continue
      endif
      # Meson lets no subproject take its parent's file as an input, so the depfile stands for it.
      objects += custom_target(
        output: f'@suite@-@flavor@-@stem@.o',
        depfile: f'@suite@-@flavor@-@stem@.o.d',
        depend_files: recipe_files,
        command: [recipe, 'compile', flavor, folder / stem + '.cu', '@OUTPUT@', kernel_warnings[flavor]]
        + own_flags,
      )
    endforeach
    compiled += {flavor: objects}
  endforeach

  # Each worker's archive and objects. Those for the GPU serve the ptx backend too.
  made_of = {'cpu': ['cpu', compiled['cpu']], 'check': ['cpu', compiled['check']]}
  if has_gpu
    made_of += {'gpu': ['gpu', compiled['gpu']], 'ptx': ['ptx', compiled['gpu']]}
    in_pairs = []
    foreach i : range(compiled['gpu'].length())
      in_pairs += [compiled['gpu'][i], compiled['unoptimized'][i]]
    endforeach
    made_of += {'ptx-check': ['ptx', in_pairs]}
  endif
  programs = []
  foreach flavor, parts : made_of
    is_shipped = is_main or (suite == 'probes' and flavor == 'gpu')
    objects = parts[1]
    program = custom_target(
      input: [revision, objects, archives[parts[0]]],
      output: f'@suite@-@flavor@',
      depend_files: recipe_files,
      command: [recipe, 'link', flavor, '@OUTPUT@', revision, objects, '--', worker_link_flags]
      + (is_main ? get_option('experiment_link_flags') : []),
      build_by_default: is_shipped,
      install: is_shipped,
      install_dir: support_folder,
    )
    # The other suites get these on demand.
    programs += not flavor.startswith('ptx') or suite in ['worker', 'corpus'] ? program : []
  endforeach
  workers += {suite: programs}
endforeach

subdir('packages')
if not meson.is_subproject()
  subdir('examples')
endif
