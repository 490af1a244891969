#pragma once

// Keeps out the toolkit's header of this name, which clashes with the CPU backend.

#include <cuda_runtime.h>
