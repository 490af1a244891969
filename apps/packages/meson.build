# How other build systems find an installed Cuvette. Each path is relative to the file that holds it.
nvcc_flags = ['--expt-relaxed-constexpr', '--extended-lambda']

foreach name, flavor : packages
  on_gpu = flavor == 'gpu'
  runtime = on_gpu ? ['-L' + toolchain['libraries'], '-lcudart_static', '-lrt'] : []
  import('pkgconfig').generate(
    name: name,
    description: f'CUDA kernels as ordinary C++, on the @flavor@ backend',
    libraries: ['-L${libdir}', '-lcuvette-run-case', f'-l@name@-all', runtime, '-lpthread', '-ldl'],
    subdirs: on_gpu ? ['.'] : ['.', 'cuvette-cpu'],
    extra_cflags: on_gpu ? [] : ['-B${prefix}' / support_folder / 'cuvette-'],
    variables: {
      'backend': flavor,
      'compile_kernels': '${prefix}' / support_folder / 'compile-kernels',
    },
    # Not among the Cflags, which g++ gets too.
    unescaped_variables: {'nvcc_flags': ' '.join(nvcc_flags)},
  )
endforeach

cmake_folder = get_option('libdir') / 'cmake/cuvette'
settings = {
  'version': meson.project_version(),
  'cuda_major': cuda_version.split('.')[0],
  'nvcc_flags': ';'.join(nvcc_flags),
  'support': fs.relative_to(prefix / support_folder, prefix / cmake_folder),
}
foreach place : ['bindir', 'includedir', 'libdir']
  settings += {place: fs.relative_to(prefix / get_option(place), prefix / cmake_folder)}
endforeach
foreach name : ['cuvette-config.cmake', 'cuvette-config-version.cmake']
  configure_file(input: name + '.in', output: name, format: 'cmake@', configuration: settings, install_dir: cmake_folder)
endforeach
install_data('cuvette-experiments.cmake', install_dir: cmake_folder)
