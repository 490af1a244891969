#include <cuvette/texture.hpp>

#include <memory>

#include "cuda/status.hpp"

namespace cuvette::detail::backend {

using cuda::check;

std::uint64_t create_texture(const texture_description& texture, const void* texels) {
  const auto bits = [&](int channel) { return channel < texture.channels ? 32 : 0; };
  const cudaChannelFormatDesc format{bits(0), bits(1), bits(2), bits(3),
                                     cudaChannelFormatKindFloat};
  cudaArray_t made = nullptr;
  check(cudaMallocArray(&made, &format, texture.size.x,
                        texture.dimensions == 2 ? texture.size.y : 0));
  std::unique_ptr<cudaArray, decltype(&cudaFreeArray)> array(made, &cudaFreeArray);
  const std::size_t row = texture.size.x * texture.channels * sizeof(float);
  check(cudaMemcpy2DToArray(made, 0, 0, texels, row, row, texture.size.y, cudaMemcpyDefault));
  stream_view{}.synchronize();

  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeArray;
  resource.res.array.array = made;
  const bool wrap = texture.options.address == address_mode::wrap;
  cudaTextureDesc sampling{};
  sampling.addressMode[0] = sampling.addressMode[1] =
      wrap ? cudaAddressModeWrap : cudaAddressModeClamp;
  sampling.normalizedCoords = wrap ? 1 : 0;
  sampling.filterMode =
      texture.options.filter == filter_mode::linear ? cudaFilterModeLinear : cudaFilterModePoint;
  cudaTextureObject_t object = 0;
  check(cudaCreateTextureObject(&object, &resource, &sampling, nullptr));
  static_cast<void>(array.release());  // NOLINT(bugprone-unused-return-value): the object knows it
  return object;
}

void destroy_texture(std::uint64_t object) noexcept {
  cudaResourceDesc resource{};
  cuda::ignore(cudaDeviceSynchronize());  // queued kernels may still sample it
  cuda::ignore(cudaGetTextureObjectResourceDesc(&resource, object));
  cuda::ignore(cudaDestroyTextureObject(object));
  cuda::ignore(cudaFreeArray(resource.res.array.array));
}

}  // namespace cuvette::detail::backend
