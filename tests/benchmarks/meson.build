if has_gpu
  overheads = executable(
    'overheads',
    kernels['gpu'].process('overheads.cu'),
    dependencies: backends['gpu'],
    link_language: 'cpp',
    build_by_default: false,
  )
  benchmark('overheads', overheads, timeout: 600)
endif
