#pragma once

// Stands in for the toolkit's header when a host compiler builds a kernel for the CPU backend.

#include <cuvette/detail/cpu/atomics.hpp>
#include <cuvette/detail/cpu/bits.hpp>
#include <cuvette/detail/cpu/keywords.hpp>
#include <cuvette/detail/cpu/math.hpp>
#include <cuvette/detail/cpu/runtime.hpp>
#include <cuvette/detail/cpu/synchronization.hpp>
#include <cuvette/detail/cpu/vector_types.hpp>

// nvcc includes these in every file, so kernels rely on them unawares.
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
