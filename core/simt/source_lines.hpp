#pragma once

#include <span>

#include "simt/fault.hpp"

namespace cuvette::detail::simt {

/// Whether a file belongs to Cuvette, the CUDA toolkit or the system, and so is no place to send
/// a user to.
bool is_library_header(const std::string& path);

/// Whether it is CUB's or Thrust's, whose namespaces a project may have wrapped in its own.
bool is_library_function(std::string_view symbol);

/// Without its scopes, template arguments and parameters.
std::string function_name(std::string_view symbol);

/// The innermost place outside such headers among the host's return addresses; none if the program
/// has no line numbers. It passes over `stub`, the function that launches the kernel of that name.
source_place host_source_line(std::span<void* const> returns, std::string_view stub = {});

}  // namespace cuvette::detail::simt
