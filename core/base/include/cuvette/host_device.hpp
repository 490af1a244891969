#pragma once

// These mark functions in a `.hpp` file that kernels call: too, or alone.
#ifdef __CUDACC__
#define CUVETTE_HOST_DEVICE __host__ __device__
#define CUVETTE_DEVICE __device__
#else
#define CUVETTE_DEVICE
#define CUVETTE_HOST_DEVICE
#endif
