#include "methods.hpp"

#include <cuvette/for_each.cuh>
#include <cuvette/texture.cuh>

void magnifier::resample() {
  cuvette::for_each(
      {size_.x, size_.y}, stream_,
      [] __device__(std::int64_t x, std::int64_t y, cuvette::texture_view<float, 2> source,
                    cuvette::span<float> pixels, std::int64_t width) {
        const float step = static_cast<float>(source.size().x) / static_cast<float>(width);
        pixels[y * width + x] = source.sample((static_cast<float>(x) + 0.5F) * step,
                                              (static_cast<float>(y) + 0.5F) * step);
      },
      source_.view(), pixels_.view(), size_.x);
}

void magnifier::brighten(float amount) {
  cuvette::for_each(
      {pixels_.size()}, stream_,
      [] __device__(std::int64_t i, cuvette::span<float> pixels, float by) { pixels[i] += by; },
      pixels_.view(), amount);
}
