#pragma once

/// Marks a function in a `.hpp` file that kernels call too.
#ifdef __CUDACC__
#define CUVETTE_HOST_DEVICE __host__ __device__
#else
#define CUVETTE_HOST_DEVICE
#endif
