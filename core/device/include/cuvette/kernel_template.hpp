#pragma once

#include <cuvette/kernel.hpp>

namespace cuvette {

/// A kernel template, compiled in one `.cu` file for a list of types, and used from `.cpp` files.
///
/// A header declares it, `extern const kernel_template<signature, float, double> axpy;`, and the
/// `.cu` file defines it from the lambda `[]<class T>(types<T>) { return my_kernel<T>; }`.
/// The addresses have to be taken there, since nvcc keeps a kernel template's symbols to its file.
template <template <class> class Signature, class... Supported>
class kernel_template {
 public:
  template <class Instantiate>
  constexpr explicit kernel_template(Instantiate instantiate)
      : instances_{{instantiate(types<Supported>{})}...} {}

  template <class T>
  kernel<Signature<T>> get() const {
    static_assert(types<Supported...>::template contains<T>,
                  "cuvette: this kernel is not compiled for T, but only for the Supported types, "
                  "which the note on this instantiation lists");
    if constexpr (types<Supported...>::template contains<T>) {
      return make_kernel(static_cast<const instance<T>&>(instances_).function);
    } else {
      return kernel<Signature<T>>(nullptr);
    }
  }

 private:
  template <class T>
  struct instance {
    Signature<T>* function;
  };
  struct instances : instance<Supported>... {};

  instances instances_;
};

}  // namespace cuvette
