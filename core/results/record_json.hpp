#pragma once

#include "base/json.hpp"
#include "results/record.hpp"

namespace cuvette::detail {

template <>
json encode(const axis_value& value);
template <>
void decode(const json& from, axis_value& value);

template <>
json encode(const axis_values& value);
template <>
void decode(const json& from, axis_values& value);

template <>
json encode(const status& value);
template <>
void decode(const json& from, status& value);

template <>
json encode(const case_record& value);
template <>
void decode(const json& from, case_record& value);

template <>
json encode(const backend::device_record& value);
template <>
void decode(const json& from, backend::device_record& value);

template <>
json encode(const run_context& value);
template <>
void decode(const json& from, run_context& value);

template <>
json encode(const verdict& value);
template <>
void decode(const json& from, verdict& value);

}  // namespace cuvette::detail
