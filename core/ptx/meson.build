ptx_options = library_options + {'dependencies': [fmt, toolkit.partial_dependency(compile_args: true)]}

# Each instruction is a loop over a warp's lanes, which these flags turn into a few vector
# instructions. Registers are rows of bytes that hold any type, and the compiler may not fuse what
# PTX rounds twice.
executor_flags = ['-ftree-vectorize', '-fvect-cost-model=dynamic', '-fno-strict-aliasing', '-ffp-contract=off']
executor_flags += ['-fpeel-loops', '-fno-math-errno', '-fno-trapping-math']
if host_machine.cpu_family() == 'x86_64'
  executor_flags += '-march=x86-64-v3'
endif
executor_library = static_library(
  'cuvette-ptx-executor',
  'isa/bits.cpp',
  'isa/bulk.cpp',
  'isa/cluster.cpp',
  'isa/compare.cpp',
  'isa/control.cpp',
  'isa/convert.cpp',
  'isa/copies.cpp',
  'isa/fences.cpp',
  'isa/fragments.cpp',
  'isa/integer.cpp',
  'isa/matrix.cpp',
  'isa/mbarrier.cpp',
  'isa/memory.cpp',
  'isa/move.cpp',
  'isa/packed.cpp',
  'isa/products.cpp',
  'isa/real.cpp',
  'isa/reals.cpp',
  'isa/system_calls.cpp',
  'isa/tensor_maps.cpp',
  'isa/texture.cpp',
  'isa/warp.cpp',
  'isa/warpgroup.cpp',
  'machine/access.cpp',
  'machine/accumulators.cpp',
  'machine/deadlock.cpp',
  'machine/grid.cpp',
  'machine/memory.cpp',
  'machine/phases.cpp',
  'machine/stepping.cpp',
  'machine/tensor_map.cpp',
  'machine/undefined.cpp',
  'machine/waiting.cpp',
  'runtime/dense.cpp',  # for the flags
  cpp_args: executor_flags,
  kwargs: ptx_options,
)
reader_library = static_library(
  'cuvette-ptx-reader',
  'code/builder.cpp',
  'code/decode.cpp',
  'code/indices.cpp',
  'code/program.cpp',
  'code/registers.cpp',
  'sass/compiled_kernel.cpp',
  'sass/convergence.cpp',
  'sass/decode.cpp',
  'sass/flow.cpp',
  'sass/products.cpp',
  'sass/weights.cpp',
  'syntax/body.cpp',
  'syntax/cubin.cpp',
  'syntax/fatbin.cpp',
  'syntax/module.cpp',
  'syntax/scanner.cpp',
  cpp_args: executor_flags,
  kwargs: ptx_options,
)
runtime_library = static_library(
  'cuvette-ptx-runtime',
  'runtime/allocations.cpp',
  'runtime/api.cpp',
  'runtime/arrays.cpp',
  'runtime/copies.cpp',
  'runtime/cublas.cpp',
  'runtime/device.cpp',
  'runtime/driver.cpp',
  'runtime/graphs.cpp',
  'runtime/host_guard.cpp',
  'runtime/kernels.cpp',
  'runtime/launch.cpp',
  'runtime/registry.cpp',
  'runtime/streams.cpp',
  'runtime/timeline.cpp',
  cpp_args: ['-Wno-deprecated-declarations', '-ftree-vectorize'],
  kwargs: ptx_options + {'override_options': batched + {'unity_size': 7}},
)
emulator_libraries = [runtime_library, executor_library, reader_library]

# Textures are made through the runtime, as on a GPU.
ptx_library = static_library(
  'cuvette-ptx',
  'backend.cpp',
  '../cuda/status.cpp',
  '../cuda/texture.cpp',
  link_whole: emulator_libraries,
  kwargs: ptx_options,
)

cuda_major = cuda_version.split('.')[0]
runtime_exports = configure_file(input: 'exports.map.in', output: 'exports.map', configuration: {'major': cuda_major})
preloaded_source = files('preloaded.cpp')
