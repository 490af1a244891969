#pragma once

#include <cuvette/detail/backend.hpp>
#include <cuvette/detail/handle.hpp>

namespace cuvette {

/// Borrows a stream, and converts to and from `cudaStream_t`. The default is the default stream.
class stream_view {
 public:
  stream_view() = default;
  stream_view(CUstream_st* handle) : handle_(handle) {}

  CUstream_st* get() const { return handle_; }
  operator CUstream_st*() const { return handle_; }

  /// Waits for the stream's work, and throws if any of it failed.
  void synchronize() const;

 private:
  CUstream_st* handle_ = nullptr;
};

/// Owns a stream, whose work is ordered with the default stream's.
class stream {
 public:
  stream() : handle_(detail::backend::create_stream()) {}

  stream_view view() const { return handle_.get(); }
  operator stream_view() const { return view(); }
  void synchronize() const { view().synchronize(); }

 private:
  detail::handle<CUstream_st*, detail::backend::destroy_stream> handle_;
};

/// Waits for all work on the device, and throws if any of it failed.
void synchronize();

}  // namespace cuvette
