// Uses a class whose methods run on the GPU, each of them one function in methods.cu.

#include "methods.hpp"

#include "example.hpp"

int main() {
  return run_example([] {
    magnifier image({0, 4, 8, 12}, {2, 2}, 2);
    image.resample();
    image.brighten(1);
    const std::vector<float> pixels = image.pixels();
    std::printf("first row: %g %g %g %g\n", pixels[0], pixels[1], pixels[2], pixels[3]);
    return pixels == std::vector<float>{1, 2, 4, 5, 3, 4, 6, 7, 7, 8, 10, 11, 9, 10, 12, 13};
  });
}
