// What the device library costs beside hand-written CUDA: a launch, a stencil, and an upload.

#include <cuvette/error.hpp>
#include <cuvette/field.cuh>
#include <cuvette/jagged.hpp>

#include <functional>
#include <vector>

#include "base/stopwatch.hpp"
#include "results/statistics.hpp"

#if CUVETTE_GPU
namespace {

__global__ void touch(float* x, float value, int count) {
  if (static_cast<int>(threadIdx.x) < count) x[threadIdx.x] = value;
}

__global__ void by_accessor(cuvette::field_accessor<const float> in,
                            cuvette::field_accessor<float> out) {
  if (!out.valid()) return;
  out.get() = in.neighbour(-1, 0, 0) + in.neighbour(1, 0, 0) + in.neighbour(0, -1, 0) +
              in.neighbour(0, 1, 0) + in.neighbour(0, 0, -1) + in.neighbour(0, 0, 1) - 6 * in.get();
}

__global__ void by_hand(const float* in, float* out, int side, std::int64_t row,
                        std::int64_t plane) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  const int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x >= side || y >= side || z >= side) return;
  const std::int64_t i = x + y * row + z * plane;
  out[i] =
      in[i - 1] + in[i + 1] + in[i - row] + in[i + row] + in[i - plane] + in[i + plane] - 6 * in[i];
}

/// Times two ways of doing one thing in turns, each `count` times over, by the host's clock.
void compare(const char* what, const char* unit, double per_second, int count,
             const std::function<void()>& plain, const std::function<void()>& ours) {
  std::vector<double> times[2];
  for (int round = -3; round < 101; ++round) {
    for (const int which : {round & 1, 1 - (round & 1)}) {
      const cuvette::detail::base::stopwatch watch;
      for (int i = 0; i < count; ++i) (which == 0 ? plain : ours)();
      cuvette::synchronize();
      if (round >= 0) times[which].push_back(watch.seconds() * per_second / count);
    }
  }
  const cuvette::detail::results::interval ratio =
      cuvette::detail::results::paired_speedup(times[1], times[0]).ratio;
  std::printf("%s: %.3f %s by hand, %.3f with Cuvette, ratio %.3f (%.3f to %.3f)\n", what,
              cuvette::detail::results::median(times[0]), unit,
              cuvette::detail::results::median(times[1]), ratio.median, ratio.low, ratio.high);
}

void compare_launches() {
  const cuvette::stream stream;
  cuvette::buffer<float> x(32);
  const auto kernel = cuvette::make_kernel(touch).block(32);
  compare(
      "launch", "us", 1e6, 500, [&] { touch<<<1, 32, 0, stream.view()>>>(x.data(), 1, 32); },
      [&] { kernel(stream, x, 1.0F, 32); });
}

void compare_stencils() {
  constexpr int side = 512;
  const cuvette::field_shape shape{.size = {side, side, side}, .ghost_layers = 1};
  cuvette::field<float> in(shape);
  cuvette::field<float> out(shape);
  std::vector<float> values(in.layout().elements());
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = static_cast<float>(i * 2654435761U % 65521);
  in.storage().copy_from(values);

  const cuvette::field_strides strides = in.layout().strides();
  const auto plain = [&] {
    by_hand<<<dim3(side / 128, side / 2, side), dim3(128, 2)>>>(
        &in.view()(0, 0, 0), &out.view()(0, 0, 0), side, strides.y, strides.z);
  };
  const auto ours = [&] { cuvette::make_kernel(by_accessor)(in.interior(), out.interior()); };
  plain();
  out.storage().copy_to(values);
  cuvette::zero_async(out.storage().view());
  ours();
  if (out.storage().to<std::vector<float>>() != values) throw cuvette::error("the stencils differ");
  compare("7-point stencil on 512^3", "us", 1e6, 4, plain, ours);
}

void compare_uploads() {
  struct particle {
    float x, y, z, mass;
  };
  cuvette::jagged<particle, float> objects(1'000'000);
  std::size_t bytes = 0;
  for (std::size_t i = 0; i < objects.size(); ++i) {
    objects[i].resize(i % 17);
    bytes += sizeof(particle) + objects[i].size() * sizeof(float);
  }
  const std::vector<char> flat(bytes, 1);
  cuvette::buffer<char> flat_copy(bytes);
  cuvette::device_jagged<particle, float> copy(objects);
  compare(
      "a million objects, into place", "ms", 1e3, 1, [&] { flat_copy.copy_from(flat); },
      [&] { copy.copy_from(objects); });
  compare(
      "a million objects, with allocation", "ms", 1e3, 1,
      [&] { const cuvette::buffer<char> fresh(flat); },
      [&] { const cuvette::device_jagged<particle, float> fresh(objects); });
}

}  // namespace

int main() {
  std::printf("%s\n", cuvette::device().name);
  compare_launches();
  compare_stencils();
  compare_uploads();
}
#endif
