toolkit = fs.parent(fs.parent(run_command('realpath', nvcc.full_path(), check: true).stdout().strip()))
toolkit_libraries = [toolkit / 'lib64', toolkit / 'lib']
toolkit_headers = declare_dependency(compile_args: toolkit == '/usr' ? [] : ['-isystem', toolkit / 'include'])
cudart = [cpp.find_library('cudart_static', dirs: toolkit_libraries), cpp.find_library('rt')]

# Linked only into workers whose experiments call it.
cublas = cpp.find_library('cublas', dirs: toolkit_libraries, required: false)

# CUPTI is loaded at run time, and a toolkit need not have it.
cupti_flags = []
foreach root : [toolkit, toolkit / 'extras/CUPTI']
  if cupti_flags.length() == 0 and fs.exists(root / 'include/cupti_activity.h')
    cupti_flags += '-DCUVETTE_CUPTI_FOLDER="@0@"'.format(root / 'lib64')
    cupti_flags += root == toolkit ? [] : ['-isystem', root / 'include']
  endif
endforeach

architectures = run_command(bash, architectures_script, get_option('gpu_architectures'), check: true)
kernel_compilers += {
  'gpu': [nvcc.full_path(), '-ccbin', cpp.cmd_array()[-1]]
  + architectures.stdout().split()
  + (get_option('werror') ? ['-Werror', 'all-warnings', '-Xcompiler', '-Wall,-Wextra,-Werror'] : [])
  + header_flags,
}

cuda_kernels = custom_target(
  input: 'kernels.cu',
  output: 'kernels.o',
  depfile: 'kernels.o.d',
  command: [bash, compile_script, 'gpu', 'library', '@INPUT@', '@OUTPUT@', kernel_compilers['gpu']],
)
cuda_library = static_library(
  'cuvette-cuda',
  'cupti_timer.cpp',
  'device.cpp',
  'event_timer.cpp',
  'launch.cpp',
  'management.cpp',
  'memory.cpp',
  'profiler.cpp',
  'status.cpp',
  'texture.cpp',
  'timers.cpp',
  cuda_kernels,
  cpp_args: cupti_flags,
  kwargs: library_options + {'dependencies': [fmt, toolkit_headers, cudart]},
)
cuda_backend = declare_dependency(link_with: cuda_library, dependencies: [toolkit_headers, cudart])
