#include "base/json.hpp"

#include <cmath>

namespace cuvette::detail::base {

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
