# CUPTI is loaded at run time. A toolkit need not have it, and has its range profiler from CUDA 12.6.
cupti_flags = []
toolkit_flags = []
foreach folder : has_gpu ? [toolchain['include'], toolchain['cupti_include']] : []
  toolkit_flags += folder in ['', '/usr/include'] ? [] : ['-isystem' + folder]
endforeach
if has_gpu and toolchain['cupti_include'] != ''
  cupti_flags += '-DCUVETTE_CUPTI_FOLDER="@0@"'.format(toolchain['cupti'])
  # Not by __has_include, which may find the header of another toolkit on the compiler's own path.
  if fs.is_file(toolchain['cupti_include'] / 'cupti_range_profiler.h')
    cupti_flags += '-DCUVETTE_RANGE_PROFILER'
  endif
endif

metrics_library = static_library(
  'cuvette-metrics',
  'chip.cpp',
  'cupti_library.cpp',
  'names.cpp',
  cpp_args: toolkit_flags + cupti_flags,
  kwargs: library_options,
)
