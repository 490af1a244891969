#pragma once

namespace cuvette {

/// A value passes if |got - expected| <= absolute + relative * |expected|.
struct tolerance {
  double relative = 0;
  double absolute = 0;
};

}  // namespace cuvette
