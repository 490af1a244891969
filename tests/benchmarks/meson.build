if has_gpu
  executable(
    'overheads',
    kernels['gpu'].process('overheads.cu'),
    dependencies: backends['gpu'],
    link_language: 'cpp',
    build_by_default: false,
  )
endif
