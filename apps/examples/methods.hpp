#pragma once

#include <cuvette/buffer.hpp>
#include <cuvette/texture.hpp>

#include <vector>

/// An image on the GPU, which looks like any other class.
class magnifier {
 public:
  magnifier(const std::vector<float>& image, cuvette::extent size, int factor)
      : source_(image, size, {.filter = cuvette::filter_mode::linear}),
        size_(size.x * factor, size.y * factor),
        pixels_(size_.count()) {}

  void resample();
  void brighten(float amount);
  std::vector<float> pixels() const { return pixels_.to<std::vector<float>>(stream_); }

 private:
  cuvette::stream stream_;
  cuvette::texture<float, 2> source_;
  cuvette::extent size_;
  cuvette::buffer<float> pixels_;
};
