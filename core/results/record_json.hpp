#pragma once

#include "base/json.hpp"
#include "results/record.hpp"

namespace cuvette::detail::base {

template <>
json encode(const results::axis_value& value);
template <>
void decode(const json& from, results::axis_value& value);

template <>
json encode(const results::axis_values& value);
template <>
void decode(const json& from, results::axis_values& value);

template <>
json encode(const results::counter_values& value);
template <>
void decode(const json& from, results::counter_values& value);

template <>
json encode(const status& value);
template <>
void decode(const json& from, status& value);

template <>
json encode(const results::case_record& value);
template <>
void decode(const json& from, results::case_record& value);

template <>
json encode(const results::finding& value);

template <>
json encode(const backend::device_record& value);
template <>
void decode(const json& from, backend::device_record& value);

template <>
json encode(const results::run_context& value);
template <>
void decode(const json& from, results::run_context& value);

template <>
json encode(const results::verdict& value);
template <>
void decode(const json& from, results::verdict& value);

}  // namespace cuvette::detail::base
