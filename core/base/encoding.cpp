#include "base/encoding.hpp"

#include <cuvette/error.hpp>

#include <iconv.h>

#include <cstdint>
#include <memory>
#include <string_view>

namespace cuvette::detail {
namespace {

using namespace std::string_view_literals;

const char* wide_encoding(std::string_view bytes) {
  if (bytes.size() < 4) return nullptr;
  if (bytes.starts_with("\0\0"sv)) return "UTF-32BE";
  if (bytes.substr(2, 2) == "\0\0"sv) return "UTF-32LE";
  if (bytes.starts_with("\xFE\xFF") || bytes[0] == 0) return "UTF-16BE";
  return bytes.starts_with("\xFF\xFE") || bytes[1] == 0 ? "UTF-16LE" : nullptr;
}

/// Stops at the first broken character, which leaves text that the parser reports as cut short.
std::string convert(std::string& bytes, const char* encoding) {
  iconv_t opened = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(opened) == -1) {
    throw usage_error(std::string("this system cannot read ") + encoding + "; save it as UTF-8");
  }
  const std::unique_ptr<void, decltype(&iconv_close)> converter(opened, &iconv_close);
  std::string text(bytes.size() / 2 * 3, '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv(converter.get(), &in, &in_left, &out, &out_left);
  text.resize(text.size() - out_left);
  return text;
}

}  // namespace

std::string to_utf8(std::string bytes) {
  if (const char* encoding = wide_encoding(bytes)) bytes = convert(bytes, encoding);
  while (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  return bytes;
}

}  // namespace cuvette::detail
