#pragma once

#include <cuvette/field.hpp>

using cells = cuvette::field_accessor<double>;
using const_cells = cuvette::field_accessor<const double>;

extern void (*const set_to_x)(cells out);
extern void (*const copy_cells)(const_cells in, cells out);
extern void (*const x_derivative)(const_cells in, cells out);
