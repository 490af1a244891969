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
  'counters.cpp',
  'cupti.cpp',
  'cupti_timer.cpp',
  'device.cpp',
  'event_timer.cpp',
  'launch.cpp',
  'management.cpp',
  'memory.cpp',
  'profiler.cpp',
  'range_profiler.cpp',
  'status.cpp',
  'streams.cpp',
  'texture.cpp',
  'timers.cpp',
  cuda_kernels,
  cpp_args: cupti_flags,
  kwargs: library_options + {'dependencies': [fmt, toolkit]},
)
cuda_backend = declare_dependency(link_with: [cuda_library, metrics_library], dependencies: toolkit)
