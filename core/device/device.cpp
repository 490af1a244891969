#include <cuvette/device.hpp>
#include <cuvette/stream.hpp>

namespace cuvette {

const device_properties& device() { return detail::backend::properties(); }
void stream_view::synchronize() const { detail::backend::synchronize(*this); }
void synchronize() { detail::backend::synchronize(); }

}  // namespace cuvette
