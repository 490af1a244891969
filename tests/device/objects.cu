#include <cuvette/jagged.hpp>
#include <cuvette/kernel.cuh>

#include "support/device.hpp"

struct tally {
  int sum = 0;
};

__global__ void sum_and_resize(cuvette::jagged_view<tally, int> all, std::size_t extra) {
  if (cuvette::thread_index() >= all.size()) return;
  const auto object = all[cuvette::thread_index()];
  for (std::size_t i = 0; i < object.size(); ++i) {
    object.members().sum += object.get(i);
    object.set(i, -object.get(i));
  }
  object.resize(object.size() + extra);
}

TEST_CASE("objects go to a kernel, change and grow there, and come back") {
  if (!has_device()) return;
  cuvette::jagged<tally, int> objects(100);
  for (int i = 0; i < 100; ++i) {
    objects[i].reserve(i % 5 + 2);
    for (int k = 0; k < i % 5; ++k) objects[i].push_back(i);
  }
  cuvette::device_jagged on_device(objects);
  cuvette::launch(sum_and_resize, {.block = 128}, on_device, 2);
  on_device.copy_to(objects);
  for (int i = 0; i < 100; ++i) {
    std::vector expected(i % 5, -i);
    expected.resize(expected.size() + 2);
    CHECK(std::vector(objects[i].values().begin(), objects[i].values().end()) == expected);
    CHECK(objects[i].members().sum == i % 5 * i);
  }
}

TEST_CASE("growing past the capacity is reported, and spoils no neighbour") {
  if (!has_device()) return;
  cuvette::jagged<tally, int> objects(2);
  objects[0].push_back(1);
  objects[1].reserve(9);
  objects[1].push_back(2);
  cuvette::device_jagged on_device(objects);
  cuvette::launch(sum_and_resize, {.block = 2}, on_device, 8);
  check_mentions(thrown<cuvette::error>([&] { on_device.copy_to(objects); }),
                 "object 0 past its capacity");
  CHECK(objects[0].size() == 1);
  CHECK(objects[1].size() == 9);
  CHECK(objects[1].get(0) == -2);
}
