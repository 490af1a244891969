system_libraries = [dependency('threads'), dependency('dl')]
json = dependency('nlohmann_json', version: '>=3.10', include_type: 'system')
encodings = dependency('RapidJSON', include_type: 'system')

# Its headers alone: base/format.cpp compiles the rest.
fmt = dependency('fmt', version: '>=8', include_type: 'system')
fmt = fmt.partial_dependency(compile_args: true, includes: true)

# Static, since it goes into Cuvette's own library.
fibers = dependency('boost', modules: ['context'], static: true, required: false)
if not fibers.found()
  fibers = dependency('boost_context', include_type: 'system')
endif

# The public headers of a module are in its include/ folder; the others are found from here.
internal = include_directories('.')
header_folders = []
foreach module : ['base', 'device', 'results', 'experiment', 'engine', 'simt', 'sweep']
  header_folders += meson.current_source_dir() / module / 'include'
  install_subdir(module / 'include/cuvette', install_dir: get_option('includedir'))
endforeach
public = include_directories(
  'base/include',
  'device/include',
  'results/include',
  'experiment/include',
  'engine/include',
  'simt/include',
  'sweep/include',
)
# The stand-ins for CUDA's headers must stay off the path of a GPU build.
cpu_header_folder = meson.current_source_dir() / 'cpu/include'
cpu_public = include_directories('cpu/include')
install_subdir('cpu/include', install_dir: get_option('includedir') / 'cuvette-cpu', strip_directory: true)

library_options = {
  'include_directories': [internal, public],
  'dependencies': fmt,
  'override_options': batched,
}

# The command that compiles a library's .cu file for each backend, up to its file names.
header_flags = []
foreach folder : header_folders + meson.current_source_dir()
  header_flags += '-I' + folder
endforeach
host_warnings = ['-Wall'] + (get_option('werror') ? ['-Wextra', '-Werror'] : [])
kernel_warnings = {
  'cpu': host_warnings,
  'check': host_warnings,
  'unoptimized': [],
  'gpu': get_option('werror') ? ['-Werror', 'all-warnings', '-Xcompiler', '-Wall,-Wextra,-Werror'] : [],
}
kernel_compilers = {'cpu': cpp.cmd_array() + host_warnings + header_flags + ['-I' + cpu_header_folder]}

subdir('base')
subdir('device')
subdir('metrics')
subdir('simt')
subdir('cpu')
if has_gpu
  subdir('cuda')
  subdir('ptx')
endif
subdir('results')
subdir('cases')
subdir('experiment')
subdir('engine')
subdir('model')
subdir('sweep')
subdir('report')

# For a program with kernels of its own: its .cu files go through kernels[FLAVOR].process(), and it
# depends on backends[FLAVOR].
backends = {}
kernels = {}
engine_libraries = [engine_library, experiment_library, cases_library, simt_library, results_library]
engine_libraries += [metrics_library, device_library, base_library]
foreach flavor : has_gpu ? ['cpu', 'gpu'] : ['cpu']
  backends += {
    flavor: declare_dependency(
      include_directories: public,
      link_with: engine_libraries,
      dependencies: flavor == 'cpu' ? cpu_backend : cuda_backend,
    ),
  }
  kernels += {
    flavor: generator(
      bash,
      output: '@BASENAME@.o',
      depfile: '@BASENAME@.o.d',
      arguments: [meson.project_source_root() / 'scripts/build/compile-kernels', flavor, 'library', '@INPUT@', '@OUTPUT@']
      + kernel_compilers[flavor] + ['@EXTRA_ARGS@'],
    ),
  }
endforeach

# What is installed: an archive for each backend, since the parts call each other and nvcc takes no
# --start-group, and one for run_case. The name cuvette stands for the GPU backend if that is built.
packages = {'cuvette': has_gpu ? 'gpu' : 'cpu', 'cuvette-cpu': 'cpu'}
archives = {}
foreach name, flavor : packages
  meson.override_dependency(name, backends[flavor])
  archives += {
    flavor: static_library(
      name + '-all',
      link_whole: engine_libraries + (flavor == 'gpu' ? cuda_library : cpu_library),
      install: true,
    ),
  }
endforeach
if has_gpu
  archives += {'ptx': static_library('cuvette-ptx-all', link_whole: engine_libraries + ptx_library, install: true)}
endif
static_library('cuvette-run-case', link_whole: [sweep_library, model_library], install: true)
