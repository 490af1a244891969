#include "fields.hpp"

#include <cuvette/field.cuh>

__global__ void set_to_x_kernel(cells out) {
  if (out.valid()) out.get() = static_cast<double>(out.position().x);
}

__global__ void copy_kernel(const_cells in, cells out) {
  if (out.valid()) out.get() = in.get();
}

__global__ void derivative_kernel(const_cells in, cells out) {
  if (out.valid()) out.get() = (in.neighbour(1, 0, 0) - in.neighbour(-1, 0, 0)) / 2;
}

void (*const set_to_x)(cells) = set_to_x_kernel;
void (*const copy_cells)(const_cells, cells) = copy_kernel;
void (*const x_derivative)(const_cells, cells) = derivative_kernel;
