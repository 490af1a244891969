#pragma once

// Makes the descriptors of Hopper's bulk tensor copies, with no link to libcuda. Include it only
// where CUVETTE_GPU is set.

#include <cuda.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cuvette/kernel.cuh>

namespace cuvette {

/// A tensor, and the box of it that one copy moves. All count elements, with the contiguous
/// dimension first, as a copy's coordinates do. The box's length is the tensor's rank.
struct tensor_tiling {
  static constexpr unsigned most_dimensions = 5;

  std::uint64_t size[most_dimensions]{};
  std::uint32_t box[most_dimensions]{};
  CUtensorMapSwizzle swizzle = CU_TENSOR_MAP_SWIZZLE_NONE;
  CUtensorMapL2promotion promotion = CU_TENSOR_MAP_L2_PROMOTION_NONE;
  std::uint64_t strides[most_dimensions - 1]{};  ///< from the second dimension on; 0 for dense
};

namespace detail {

template <class T>
constexpr CUtensorMapDataType tensor_map_type() {
  if (std::is_same_v<T, __half>) return CU_TENSOR_MAP_DATA_TYPE_FLOAT16;
  if (std::is_same_v<T, __nv_bfloat16>) return CU_TENSOR_MAP_DATA_TYPE_BFLOAT16;
  if (std::is_same_v<T, float>) return CU_TENSOR_MAP_DATA_TYPE_FLOAT32;
  if (std::is_same_v<T, double>) return CU_TENSOR_MAP_DATA_TYPE_FLOAT64;
  if (sizeof(T) == 1) return CU_TENSOR_MAP_DATA_TYPE_UINT8;
  if (sizeof(T) == 2) return CU_TENSOR_MAP_DATA_TYPE_UINT16;
  if (sizeof(T) == 4)
    return std::is_signed_v<T> ? CU_TENSOR_MAP_DATA_TYPE_INT32 : CU_TENSOR_MAP_DATA_TYPE_UINT32;
  return std::is_signed_v<T> ? CU_TENSOR_MAP_DATA_TYPE_INT64 : CU_TENSOR_MAP_DATA_TYPE_UINT64;
}

inline auto* find_tensor_map_encoder() {
  void* function = nullptr;
#if CUDART_VERSION >= 12050
  require_success(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &function, 12000,
                                                   cudaEnableDefault));
#else
  require_success(cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", &function, cudaEnableDefault));
#endif
  if (function == nullptr) fail("tensor maps need a driver for CUDA 12.0 or later");
  return reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(function);
}

/// The driver gives one status for every mistake, so the rules are tested here first.
template <class... Values>
void demand_of_tensor_map(bool holds, const char* complaint, Values... values) {
  if (holds) return;
  char message[160];
  std::snprintf(message, sizeof message, complaint, static_cast<unsigned long long>(values)...);
  refuse(message);
}

inline CUtensorMap encode_tensor_map(const void* data, std::uint64_t count, std::uint64_t bytes,
                                     CUtensorMapDataType type, const tensor_tiling& tiling) {
  constexpr unsigned most = tensor_tiling::most_dimensions;
  unsigned rank = most;
  while (rank > 1 && tiling.box[rank - 1] == 0 && tiling.size[rank - 1] == 0) --rank;
  for (unsigned i = 0; i < rank; ++i) {
    demand_of_tensor_map(tiling.size[i] >= 1 && tiling.size[i] <= 1ULL << 32,
                         "a tensor map's size[%llu] is %llu, but must be 1 to 2^32", i,
                         tiling.size[i]);
    demand_of_tensor_map(tiling.box[i] >= 1 && tiling.box[i] <= 256,
                         "a tensor map's box[%llu] is %llu, but must be 1 to 256", i,
                         tiling.box[i]);
  }
  const std::uint64_t offset = reinterpret_cast<std::uintptr_t>(data) % 16;
  demand_of_tensor_map(offset == 0, "a tensor map's data starts %llu bytes past a multiple of 16",
                       offset);
  const std::uint64_t row = tiling.box[0] * bytes;
  demand_of_tensor_map(
      row % 16 == 0, "a row of a tensor map's box has %llu bytes, but needs a multiple of 16", row);
  if (const auto swizzle = tiling.swizzle; swizzle != CU_TENSOR_MAP_SWIZZLE_NONE) {
    const unsigned width = swizzle < CU_TENSOR_MAP_SWIZZLE_128B ? 16U << swizzle : 128;
    demand_of_tensor_map(row <= width,
                         "a row of a tensor map's box has %llu bytes, but its swizzle spans %llu",
                         row, width);
  }

  cuuint64_t stride_bytes[most]{};
  std::uint64_t stride = 1;
  std::uint64_t reach = tiling.size[0];
  for (unsigned i = 1; i < rank; ++i) {
    stride = tiling.strides[i - 1] != 0 ? tiling.strides[i - 1] : stride * tiling.size[i - 1];
    stride_bytes[i - 1] = stride * bytes;
    reach += stride * (tiling.size[i] - 1);
    demand_of_tensor_map(stride * bytes % 16 == 0,
                         "a tensor map steps %llu bytes along dimension %llu, but needs a "
                         "multiple of 16; pad the rows, and give strides",
                         stride * bytes, i);
  }
  demand_of_tensor_map(reach <= count, "a tensor map covers %llu elements, but its span has %llu",
                       reach, count);

  static const auto encode = find_tensor_map_encoder();
  constexpr cuuint32_t every_element[most]{1, 1, 1, 1, 1};
  CUtensorMap map;
  const CUresult status =
      encode(&map, type, rank, const_cast<void*>(data), tiling.size, stride_bytes, tiling.box,
             every_element, CU_TENSOR_MAP_INTERLEAVE_NONE, tiling.swizzle, tiling.promotion,
             CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  demand_of_tensor_map(status == CUDA_SUCCESS, "the driver refused a tensor map, with status %llu",
                       status);
  return map;
}

}  // namespace detail

/// For a kernel's `const __grid_constant__ CUtensorMap` parameter. Outside the tensor, a load gives
/// zeros, and a store writes nothing but the rest of the 16 bytes in which a row ends. Throws
/// `usage_error`, naming the rule that the tiling breaks.
template <class T>
CUtensorMap make_tensor_map(span<T> data, const tensor_tiling& tiling) {
  static_assert(sizeof(T) == 1 || sizeof(T) == 2 || sizeof(T) == 4 || sizeof(T) == 8,
                "cuvette: a tensor map's elements must have 1, 2, 4 or 8 bytes");
  return detail::encode_tensor_map(data.data(), data.size(), sizeof(T),
                                   detail::tensor_map_type<std::remove_cv_t<T>>(), tiling);
}

}  // namespace cuvette
