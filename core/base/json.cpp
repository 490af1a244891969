#include "base/json.hpp"

#include <rapidjson/encodedstream.h>
#include <rapidjson/stringbuffer.h>

#include <cmath>

#include "base/files.hpp"

namespace cuvette::detail::base {
namespace {

/// Copying or printing a value recurses, and an object finds its keys by a linear search.
void require_moderate_shape(std::string_view text, const std::string& origin) {
  constexpr std::size_t deepest = 64;
  constexpr int most_keys = 10'000;
  std::vector<int> keys;  // so far, at each level
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') {
      for (++i; i < text.size() && text[i] != '"'; ++i) i += text[i] == '\\' ? 1 : 0;
    } else if (c == '[' || c == '{') {
      keys.push_back(0);
      if (keys.size() > deepest) {
        throw usage_error(
            fmt::format("'{}' is nested too deeply: over {} levels", origin, deepest));
      }
    } else if ((c == ']' || c == '}') && !keys.empty()) {
      keys.pop_back();
    } else if (c == ':' && !keys.empty() && ++keys.back() > most_keys) {
      throw usage_error(fmt::format("'{}' has an object with over {} keys", origin, most_keys));
    }
  }
}

/// Editors and PowerShell save UTF-16, and add byte-order marks.
std::string to_utf8(const std::string& bytes, const std::string& origin) {
  rapidjson::MemoryStream raw(&bytes[0], bytes.size());  // the analyzer takes data() for null
  rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream> text(raw);
  rapidjson::StringBuffer utf8;
  using transcoder = rapidjson::Transcoder<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>>;
  while (text.Peek() != 0) {
    if (transcoder::Transcode(text, utf8)) continue;
    if (raw.Tell() == bytes.size()) break;  // cut short, as the parser will say
    throw usage_error(fmt::format(
        "'{}' is not valid JSON: the bytes before number {} are neither UTF-8 nor UTF-16", origin,
        raw.Tell()));
  }
  return {utf8.GetString(), utf8.GetSize()};
}

}  // namespace

json read_json(const std::string& path) {
  constexpr std::size_t largest = std::size_t{1} << 30;  // a million cases
  return parse_json(to_utf8(read_file(path, largest), path), path);
}

json parse_json(std::string_view text, const std::string& origin) {
  if (trim(text).empty()) throw usage_error(fmt::format("'{}' is empty", origin));
  require_moderate_shape(text, origin);
  try {
    return json::parse(text);
  } catch (const json::exception& cause) {
    const auto* syntax = dynamic_cast<const json::parse_error*>(&cause);
    if (syntax != nullptr && syntax->byte > text.size()) {
      throw usage_error(
          fmt::format("'{}' is truncated: it ends in the middle of its JSON", origin));
    }
    std::string_view detail = cause.what();
    detail.remove_prefix(detail.find("] ") + 2);
    throw usage_error(
        fmt::format("'{}' is not valid JSON: {}", origin, printable(detail.substr(0, 200))));
  }
}

void require_format(const json& document, const std::string& origin, const char* format,
                    int version) {
  if (!document.is_object() || document.value("format", json()) != format) {
    throw usage_error(
        fmt::format("'{}' is not a {} file: it lacks \"format\": \"{}\"", origin, format, format));
  }
  const json found = document.value("version", json());
  if (!found.is_number() || found.get<double>() < 1) {
    throw usage_error(fmt::format("'{}' has no valid \"version\"", origin));
  }
  if (found.get<double>() > version) {
    throw usage_error(
        fmt::format("'{}' is in format version {}, which is newer than this Cuvette reads ({}); "
                    "upgrade Cuvette",
                    origin, dump(found), version));
  }
}

std::string dump(const json& value, int indent) {
  return value.dump(indent, ' ', false, json::error_handler_t::replace);
}

void wrong_type(const json& value, const char* expected) {
  throw usage_error(fmt::format("expected {}, found {}", expected, dump(value).substr(0, 60)));
}

template <>
json encode(const std::string& value) {
  return value;
}

template <>
void decode(const json& from, std::string& value) {
  if (!from.is_string()) wrong_type(from, "text");
  value = from.get<std::string>();
}

template <>
void decode(const json& from, bool& value) {
  if (!from.is_boolean()) wrong_type(from, "true or false");
  value = from.get<bool>();
}

template <>
void decode(const json& from, double& value) {
  if (!from.is_number()) wrong_type(from, "a number");
  value = from.get<double>();
}

// Some tools write every number as a float.
template <>
void decode(const json& from, std::int64_t& value) {
  const bool whole = from.is_number() && std::fabs(from.get<double>()) <= 0x1p63 &&
                     from.get<double>() == std::floor(from.get<double>());
  if (!whole) wrong_type(from, "a whole number");
  value = from.get<std::int64_t>();
}

template <>
void decode(const json& from, std::uint64_t& value) {
  if (!from.is_number() || from.get<double>() < 0 || from.get<double>() > 0x1p64) {
    wrong_type(from, "a number from 0 to 2^64");
  }
  value = from.get<std::uint64_t>();
}

}  // namespace cuvette::detail::base
