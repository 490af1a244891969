toolkit_flags = []
foreach folder : [toolchain['include'], toolchain['cupti_include']]
  toolkit_flags += folder in ['', '/usr/include'] ? [] : ['-isystem' + folder]
endforeach
toolkit = declare_dependency(
  compile_args: toolkit_flags,
  dependencies: [cpp.find_library('cudart_static', dirs: toolchain['libraries']), cpp.find_library('rt')],
)

nvcc = [toolchain['nvcc'], '-ccbin', toolchain['host']] + kernel_warnings['gpu'] + header_flags
kernel_compilers += {'gpu': nvcc + toolchain['gencode'].split()}

cuda_kernels = custom_target(
  input: 'kernels.cu',
  output: 'kernels.o',
  depfile: 'kernels.o.d',
  command: [bash, compile_script, 'gpu', 'library', '@INPUT@', '@OUTPUT@', nvcc]
  + toolchain['library_gencode'].split(),
)
cuda_library = static_library(
  'cuvette-cuda',
  'cupti.cpp',
  'cupti_timer.cpp',
  'device.cpp',
  'event_timer.cpp',
  'launch.cpp',
  'management.cpp',
  'memory.cpp',
  'profiler.cpp',
  'status.cpp',
  'streams.cpp',
  'texture.cpp',
  'timers.cpp',
  cuda_kernels,
  # CUPTI is loaded at run time, and a toolkit need not have it.
  cpp_args: toolchain['cupti_include'] != '' ? '-DCUVETTE_CUPTI_FOLDER="@0@"'.format(toolchain['cupti']) : [],
  kwargs: library_options + {'dependencies': [fmt, toolkit]},
)
cuda_backend = declare_dependency(link_with: cuda_library, dependencies: toolkit)
