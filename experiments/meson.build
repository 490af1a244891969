# Every NAME.cu in this folder is an experiment. Nothing here lists them.
experiments_folder = get_option('experiments')
if experiments_folder == ''
  experiments_folder = meson.current_source_dir()
endif
experiments_folder = meson.global_source_root() / experiments_folder
if not fs.is_dir(experiments_folder)
  error('the experiments option names no folder: ' + experiments_folder)
endif
suites += {'worker': experiments_folder}
