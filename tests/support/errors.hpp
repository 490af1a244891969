#pragma once

#include <doctest/doctest.h>

#include <string>

/// The text of the `Error` that `action` throws, or "nothing was thrown".
template <class Error, class Action>
std::string thrown(const Action& action) {
  try {
    action();
  } catch (const Error& cause) {
    return cause.what();
  }
  return "nothing was thrown";
}

inline void check_mentions(const std::string& text, const std::string& part) {
  CHECK_MESSAGE(text.find(part) != std::string::npos, "'", text, "' lacks '", part, "'");
}
