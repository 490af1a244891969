#pragma once

#include <cuvette/span.hpp>

// A kernel is declared to host-compiled code as a plain function.
using scale_kernel = void(cuvette::span<float> x, float factor);
scale_kernel* scale();
