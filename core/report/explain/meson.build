explain_sources = files(
  'case_section.cpp',
  'counter_gaps.cpp',
  'data.cpp',
  'difference_section.cpp',
  'differences.cpp',
  'document.cpp',
  'kernels.cpp',
  'listing.cpp',
  'page.cpp',
  'source.cpp',
  'text.cpp',
)
