#pragma once

#include <cuvette/buffer.hpp>
#include <cuvette/kernel_template.hpp>

template <class T>
using axpy_signature = void(T a, cuvette::span<const T> x, cuvette::span<T> y);

extern const cuvette::kernel_template<axpy_signature, float, double> axpy_kernel;

template <class T>
void axpy(T a, const cuvette::buffer<T>& x, cuvette::buffer<T>& y) {
  axpy_kernel.get<T>().grid(cuvette::ceil_div(y.size(), 256)).block(256)(a, x, y);
}
