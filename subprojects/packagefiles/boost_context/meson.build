# Only the context switch is compiled: Cuvette brings its own stacks.
project('boost_context', 'c', version: '1.83.0')

abi = {'x86_64': 'x86_64_sysv', 'aarch64': 'arm64_aapcs'}[host_machine.cpu_family()]
sources = []
foreach step : ['jump', 'make', 'ontop']
  sources += f'libs/context/src/asm/@step@_@abi@_elf_gas.S'
endforeach
meson.override_dependency(
  'boost_context',
  declare_dependency(include_directories: '.', link_with: static_library('boost_context', sources)),
)
