# Sets `toolchain` to what find-toolchain says, which the cuvette command asks too.
find_toolchain = files('find-toolchain')
if cpp.get_id() != 'gcc' or cpp.version().version_compare('<12')
  search = run_command(bash, find_toolchain, 'cpu', env: {'CUVETTE_CXX': ''}, check: false)
  answer = search.stdout().splitlines()[0]
  error(
    'Cuvette needs g++ 12 or later, whose instrumentation its checker builds on:',
    search.returncode() == 0 ? 'configure anew with ' + answer.replace('cxx=', 'CXX=') : answer,
  )
endif

# CXX may have a launcher before the compiler, and flags after it.
cxx_programs = []
cxx_flags = []
foreach word : cpp.cmd_array()
  if word.startswith('-') or cxx_flags.length() > 0
    cxx_flags += word
  else
    cxx_programs += word
  endif
endforeach

# Workers are linked by the recipe, which has to hear what Meson would add.
worker_link_flags = cxx_flags + get_option('cpp_link_args') + (get_option('b_coverage') ? ['--coverage'] : [])
if get_option('b_sanitize') != 'none'
  worker_link_flags += '-fsanitize=' + get_option('b_sanitize')
endif

chosen = {'CUVETTE_CXX': cxx_programs[-1], 'CUVETTE_ARCHITECTURES': get_option('gpu_architectures')}
if get_option('nvcc') != ''
  chosen += {'CUVETTE_NVCC': get_option('nvcc')}
endif
has_gpu = false
why_no_gpu = 'the option cuda is disabled'
if get_option('cuda').allowed()
  search = run_command(bash, find_toolchain, 'gpu', env: chosen, check: false)
  has_gpu = search.returncode() == 0
  why_no_gpu = search.stdout().strip()
  no_toolkit = 4
  if not has_gpu and (search.returncode() != no_toolkit or get_option('cuda').enabled())
    error(why_no_gpu, search.stderr())
  elif search.stderr() != ''
    message(search.stderr().strip())
  endif
endif
if not has_gpu
  search = run_command(bash, find_toolchain, 'cpu', env: chosen, check: true)
endif

toolchain_settings = search.stdout().splitlines()
if cxx_programs.length() == 2
  toolchain_settings += 'launcher=' + cxx_programs[0]
endif
toolchain = {}
foreach line : toolchain_settings
  key = line.split('=')[0]
  toolchain += {key: ('\n' + line).replace(f'\n@key@=', '')}
endforeach
cuda_version = toolchain.get('cuda', '')
gpu_architectures = toolchain.get('architectures', '')

# What the command runs lies beside the workers, in the build tree and once installed.
support_scripts = files(
  'build-worker',
  'compile-kernels',
  'cuda-libraries.sh',
  'cuvette-as',
  'expand-macros',
  'file-options',
  'find-experiment',
  'find-toolchain',
  'first-error.awk',
  'gpu-architectures',
  'kernel-resources.awk',
  'parse-experiment',
  'prepare-program',
  'worker-recipe',
)
stand_ins_script = files('runtime-stand-ins')
revision_script = files('note-revision')
locations = files('locations.sh.in')
