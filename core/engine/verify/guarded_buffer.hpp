#pragma once

#include <cuvette/buffer.hpp>

#include <vector>

#include "engine/verify/buffer_info.hpp"

namespace cuvette::detail::engine {

/// Device memory between two zones that no kernel may write.
class guarded_buffer {
 public:
  explicit guarded_buffer(const buffer_info& buffer);

  std::byte* data() const { return static_cast<std::byte*>(memory_.get()) + zone_.size(); }

  /// Describes the damage to either zone, if any, and repairs it.
  std::string inspect_guards(const buffer_info& buffer);

 private:
  std::vector<std::byte> zone_;  // the content of each
  allocation memory_;
};

}  // namespace cuvette::detail::engine
