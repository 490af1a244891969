// The one file that compiles fmt's machinery. So the others parse only its light header, and a
// worker needs no libfmt on the host that it runs on.

#define FMT_HEADER_ONLY
#include <fmt/format.h>

namespace {

/// Taking its address makes the compiler emit the inline function that `fmt::format` calls.
[[gnu::used]] std::string (*const emitted)(fmt::string_view, fmt::format_args) = fmt::vformat;

}  // namespace
