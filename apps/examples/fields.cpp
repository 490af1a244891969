// A periodic stencil: slabs fill the ghost layers, and each indexing sets its launch's grid.

#include "fields.hpp"

#include <cuvette/kernel.hpp>

#include <vector>

#include "example.hpp"

int main() {
  return run_example([] {
    const cuvette::field_shape shape{.size = {300, 5, 3}, .ghost_layers = 1};
    cuvette::field<double> u(shape);
    cuvette::field<double> slope(shape);
    const cuvette::field_layout& layout = u.layout();

    cuvette::make_kernel(set_to_x)(u.interior());
    const auto copy = cuvette::make_kernel(copy_cells);
    copy(u.over(layout.boundary({1, 0, 0})), u.over(layout.ghost({-1, 0, 0})));
    copy(u.over(layout.boundary({-1, 0, 0})), u.over(layout.ghost({1, 0, 0})));
    cuvette::make_kernel(x_derivative)(u.interior(), slope.interior());

    const auto values = slope.storage().to<std::vector<double>>();
    const cuvette::field_view on_host(values.data(), slope.layout());
    std::printf("slope %g inside, and %g across the seam\n", on_host(7, 4, 2), on_host(0, 4, 2));
    return on_host(7, 4, 2) == 1 && on_host(0, 4, 2) == -149;
  });
}
