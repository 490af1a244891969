#include "simt/source_lines.hpp"

#include <doctest/doctest.h>

#include "base/scratch_folder.hpp"

TEST_CASE("a library's headers are known wherever they lie, and the user's beside them are not") {
  using cuvette::detail::simt::is_library_header;
  const cuvette::detail::base::scratch_folder top;
  for (const char* mark : {"toolkit/include/crt/host_config.h", "mine/cub/cub.cuh",
                           "mine/thrust/device_ptr.h", "mine/include/cuda/std/cstdint"}) {
    std::filesystem::create_directories(std::filesystem::path(top.file(mark)).parent_path());
    cuvette::detail::base::write_file(top.file(mark), "");
  }
  for (const std::string name :
       {"toolkit/bin/../include/cuda_fp16.hpp", "toolkit/include/detail/libcxx/include/tuple",
        "mine/cub/block/block_scan.cuh", "mine/thrust/sort.h", "mine/include/cuda/std/tuple"}) {
    CHECK_MESSAGE(is_library_header(top.file(name)), name);
  }
  for (const std::string name : {"mine/main.cu", "mine/include/kernels.cuh", "mine/cuda/kernels.cu",
                                 "toolkit/samples/main.cu", "mine/cub/../kernels.cuh"}) {
    CHECK_MESSAGE(!is_library_header(top.file(name)), name);
  }
  CHECK(is_library_header("/usr/include/x86_64-linux-gnu/bits/stdio2.h"));
}

TEST_CASE("a library's function is known by its own scopes, and not by its arguments'") {
  using cuvette::detail::simt::is_library_function;
  CHECK(is_library_function("_ZN3cub6detail4scanIiEEvPT_"));  // void cub::detail::scan<int>(int*)
  CHECK(is_library_function("_ZN4mine6thrust4fillEv"));       // mine::thrust::fill()
  CHECK(!is_library_function("_Z4scanIN3cub3SumEEvT_"));      // void scan<cub::Sum>(cub::Sum)
  CHECK(!is_library_function("_ZN5incub4fillEN6thrust4pairE"));  // incub::fill(thrust::pair)
}
