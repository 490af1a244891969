#pragma once

#include <cuvette/detail/function_ref.hpp>
#include <cuvette/error.hpp>

#include <nlohmann/json.hpp>

#include <optional>

#include "base/text.hpp"

// Reads and writes structs as JSON from one list of their fields. A struct takes part through
// `template <class Fields> void fields(Fields& f, T& value)`, which calls `f(key, member)` for an
// optional field and `f.required(key, member)` for the others.
namespace cuvette::detail::base {

using json = nlohmann::ordered_json;

/// A list at the top of a document whose entries are handed over one by one, and not kept.
struct streamed_list {
  const char* key = "";
  function_ref<void(const json& entry)> take{};
};

/// Reads a JSON file in UTF-8 or UTF-16. Throws a `usage_error` that names the file and the cause.
json read_json(const std::string& path, const streamed_list& list = {});

/// The same for UTF-8 text.
json parse_json(const std::string& text, const std::string& origin, const streamed_list& list = {});

/// Throws `usage_error` unless `document` is this format, in this version or an older one.
void require_format(const json& document, const std::string& origin, const char* format,
                    int version);

/// Valid JSON whatever the content: NaN becomes null, and broken UTF-8 becomes U+FFFD.
std::string dump(const json& value, int indent = -1);

[[noreturn]] void wrong_type(const json& value, const char* expected);

/// A type that no list of fields describes specializes these two.
template <class T>
json encode(const T& value);
template <class T>
void decode(const json& from, T& value);

template <>
json encode(const std::string& value);
template <>
void decode(const json& from, std::string& value);
template <>
void decode(const json& from, bool& value);
template <>
void decode(const json& from, double& value);
template <>
void decode(const json& from, std::int64_t& value);
template <>
void decode(const json& from, std::uint64_t& value);

struct field_writer {
  // An object that grows copies all of its members.
  field_writer() { object.reserve(20); }

  json::object_t object;

  template <class T>
  void required(const char* key, const T& value) {
    object[key] = encode(value);
  }

  template <class T>
  void operator()(const char* key, const T& value) {
    required(key, value);
  }

  template <class T>
  void operator()(const char* key, const std::optional<T>& value) {
    if (value) required(key, *value);
  }
};

/// Unknown keys are ignored, and a missing or null optional field keeps its default.
struct field_reader {
  const json& object;

  template <class T>
  void required(const char* key, T& value) const {
    if (find(key) == nullptr) throw usage_error(fmt::format("\"{}\" is missing", key));
    (*this)(key, value);
  }

  template <class T>
  void operator()(const char* key, T& value) const {
    const json* found = find(key);
    if (found == nullptr) return;
    try {
      decode(*found, value);
    } catch (const usage_error& cause) {
      throw usage_error(fmt::format("\"{}\": {}", key, cause.what()));
    }
  }

  template <class T>
  void operator()(const char* key, std::optional<T>& value) const {
    if (find(key) != nullptr) (*this)(key, value.emplace());
  }

  const json* find(std::string_view key) const {
    for (const auto& [name, value] : object.get_ref<const json::object_t&>()) {
      if (name == key) return value.is_null() ? nullptr : &value;
    }
    return nullptr;
  }
};

template <class T>
json encode_fields(const T& value) {
  field_writer writer;
  fields(writer, const_cast<T&>(value));  // a writer only reads
  return std::move(writer.object);
}

template <class T>
void decode_fields(const json& from, T& value) {
  if (!from.is_object()) wrong_type(from, "an object");
  field_reader reader{from};
  fields(reader, value);
}

template <class T>
json encode(const T& value) {
  if constexpr (std::is_arithmetic_v<T>) {
    return value;
  } else if constexpr (std::is_enum_v<T>) {
    return static_cast<std::int64_t>(value);
  } else if constexpr (std::ranges::range<T>) {
    json list = json::array();
    for (const auto& each : value) list.push_back(encode(each));
    return list;
  } else {
    return encode_fields(value);
  }
}

template <class T>
void decode(const json& from, T& value) {
  if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    std::int64_t wide = 0;
    decode(from, wide);
    value = static_cast<T>(wide);
  } else if constexpr (std::ranges::range<T>) {
    if (!from.is_array()) wrong_type(from, "a list");
    if constexpr (requires { value.resize(0); }) value.resize(from.size());
    if (from.size() != value.size()) wrong_type(from, "a list of another length");
    for (std::size_t i = 0; i < value.size(); ++i) {
      try {
        decode(from[i], value[i]);
      } catch (const usage_error& cause) {
        throw usage_error(fmt::format("entry {}: {}", i + 1, cause.what()));
      }
    }
  } else {
    decode_fields(from, value);
  }
}

template <class T>
T decoded(const json& from) {
  T value{};
  decode(from, value);
  return value;
}

}  // namespace cuvette::detail::base
