#include "objects.hpp"

#include <cuvette/for_each.cuh>

void append_totals(cuvette::jagged_view<sensor, float> all) {
  cuvette::for_each(
      {all.size()}, {},
      [] __device__(std::int64_t i, cuvette::jagged_view<sensor, float> objects) {
        const auto readings = objects[i];
        float sum = 0;
        for (std::size_t k = 0; k < readings.size(); ++k) sum += readings.get(k);
        readings.push_back(sum * readings.members().gain);
      },
      all);
}
