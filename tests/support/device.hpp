#pragma once

#include <doctest/doctest.h>

#include <cuvette/buffer.hpp>
#include <cuvette/device.hpp>
#include <cuvette/error.hpp>

#include <vector>

#include "device/no_device.hpp"
#include "support/errors.hpp"

/// If not, the calling test reports itself skipped. A device that fails is thrown.
inline bool has_device() {
  try {
    cuvette::device();
    return true;
  } catch (const cuvette::detail::backend::no_device_error& cause) {
    MESSAGE("skipped: ", std::string(cause.what()));
    return false;
  }
}

template <class T>
std::vector<T> on_host(const cuvette::buffer<T>& values) {
  return values.template to<std::vector<T>>();
}
