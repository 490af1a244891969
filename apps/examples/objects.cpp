// Objects that each hold a list: built on the host, grown in a kernel, and copied back.

#include "objects.hpp"

#include "example.hpp"

int main() {
  return run_example([] {
    sensors all;
    for (int count = 0; count < 100; ++count) {
      const auto readings = all.push_back({.gain = 2});
      readings.reserve(count + 1);
      for (int k = 0; k < count; ++k) readings.push_back(1);
    }

    cuvette::device_jagged<sensor, float> on_device(all);
    append_totals(on_device);
    on_device.copy_to(all);
    std::printf("sensor 10 has %zu values, the last %g\n", all[10].size(), all[10].get(10));

    append_totals(on_device);  // there is no room for another
    try {
      on_device.require_no_overflow();
    } catch (const cuvette::error& overflow) {
      std::puts(overflow.what());
      return all[10].size() == 11 && all[10].get(10) == 20;
    }
    return false;
  });
}
