#pragma once

#include <cuvette/jagged.hpp>

struct sensor {
  float gain = 1;
};

using sensors = cuvette::jagged<sensor, float>;

/// Appends to each sensor's readings their sum, times its gain.
void append_totals(cuvette::jagged_view<sensor, float> all);
