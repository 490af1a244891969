#include "engine/verify/problem_data.hpp"

#include <cuvette/device.hpp>
#include <cuvette/error.hpp>

#include <algorithm>
#include <cstring>

#include "base/hash.hpp"
#include "base/rehearsal.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "device/host_memory.hpp"
#include "engine/verify/mismatch.hpp"

namespace cuvette::detail::engine {
namespace {

// A reference that runs well past its buffer faults, rather than corrupt another.
constexpr std::size_t host_margin = std::size_t{2} << 20;

// Asking for the free memory costs more than a small case.
constexpr std::size_t never_a_concern = std::size_t{64} << 20;

void require_fit(double needed, std::size_t free, const char* memory) {
  if (needed <= static_cast<double>(free)) return;
  throw launch_error(fmt::format("the data needs {} of {} memory, but only {} are free",
                                 base::format_bytes(needed), memory,
                                 base::format_bytes(static_cast<double>(free))));
}

}  // namespace

problem_data::buffer::buffer(const buffer_spec& spec)
    : info(spec),
      own_comparison(spec.compare),
      any_order(spec.any_order),
      random(is_random(spec)),
      initial(info.bytes(), host_margin),
      expected(info.bytes(), host_margin),
      got(info.bytes(), host_margin) {
  if (spec.own_tolerance != nullptr) own_tolerance = *spec.own_tolerance;
  for (const base::pages* each : {&initial, &expected, &got}) each->prefer_huge_pages();
}

problem_data::problem_data(const problem& source, std::uint64_t seed, stream_view on)
    : source_(source), on_(on), draw_{seed} {
  source.arguments([&](std::size_t, const buffer_spec& spec) {
    // The name seeds the data, so two inputs of one name would be equal unnoticed.
    if (std::ranges::any_of(buffers_,
                            [&](const buffer& each) { return each.info.name == spec.name; })) {
      throw error(fmt::format("two buffers are named '{}'", spec.name));
    }
    has_random_input_ |= is_random(spec);
    has_narrowed_range_ |= has_narrowed_range(spec);
    return buffers_.emplace_back(spec).initial.data();
  });
  require_room();
  device_args_ = source.arguments([&](std::size_t index, const buffer_spec& spec) {
    buffer& each = matching(index, spec);
    const std::size_t bytes = each.info.bytes();
    std::byte* memory = each.device.emplace(each.info).data();
    if (each.info.starts_with_data()) {
      if (each.info.is_result()) each.pristine = allocation(backend::allocate(bytes));
      fill(spec, draw_, each.initial.data(), 0, spec.count);
      send(each);
    } else {
      backend::fill_pattern(memory, poison, bytes, on);
      if (!each.info.is_result()) each.accepted = {{checksum(each), {}}};
    }
    return memory;
  });
  on.synchronize();
}

void problem_data::send(buffer& each) {
  backend::upload(each.device->data(), each.initial.data(), each.info.bytes());
  if (each.info.is_result()) {
    backend::copy(each.pristine.get(), each.device->data(), each.info.bytes(), on_);
  } else {
    each.accepted = {{checksum(each), {}}};
  }
}

void problem_data::fill_on_host(const draw& numbers) {
  source_.arguments([&](std::size_t index, const buffer_spec& spec) {
    buffer& each = matching(index, spec);
    if (each.random) fill(spec, numbers, each.initial.data(), 0, spec.count);
    return each.initial.data();
  });
}

void problem_data::load(const draw& numbers) {
  draw_ = numbers;
  fill_on_host(numbers);
  for (buffer& each : buffers_) {
    if (each.random) send(each);
  }
  on_.synchronize();
}

problem_data::snapshot problem_data::take_snapshot(bool with_copies) {
  snapshot taken{draw_};
  std::size_t bytes = 0;
  for (const buffer& each : buffers_) bytes += each.random ? each.info.bytes() : 0;
  if (!with_copies || (bytes >= never_a_concern && 3 * bytes > backend::free_memory()))
    return taken;
  for (buffer& each : buffers_) {
    if (!each.random) continue;
    void* copy = taken.copies.emplace_back(backend::allocate(each.info.bytes())).get();
    backend::copy(copy, each.home(), each.info.bytes(), on_);
  }
  on_.synchronize();
  return taken;
}

void problem_data::show(const snapshot& input) {
  if (input.copies.empty()) {
    load(input.numbers);
    return;
  }
  auto copy = input.copies.begin();
  for (buffer& each : buffers_) {
    if (each.random) backend::copy(each.home(), copy++->get(), each.info.bytes(), on_);
  }
  on_.synchronize();
}

draw problem_data::next_draw(bool whole_range) {
  const draw wide{base::mix(draw_.seed + 1), true};
  const auto reference = source_.hooks().reference;
  if (!whole_range || !has_narrowed_range_ || reference == nullptr) return {wide.seed};
  fill_on_host(wide);
  const erased_args args = reference_arguments();
  const auto trial = [&] {
    reference(source_.self(), args.get());
    return std::string();
  };
  return {wide.seed, base::rehearse(trial, 2 + 10 * reference_seconds_).has_value()};
}

void problem_data::require_room() const {
  double on_device = 0;
  double on_host = 0;
  for (const buffer& each : buffers_) {
    const auto bytes = static_cast<double>(each.info.bytes());
    on_device += each.info.starts_with_data() && each.info.is_result() ? 2 * bytes : bytes;
    on_host += (each.info.starts_with_data() ? bytes : 0) + (each.info.is_result() ? 2 * bytes : 0);
  }
  if (on_device < never_a_concern) return;
  if (device().emulated) {
    require_fit(on_device + on_host, backend::free_memory(), "host");
  } else {
    require_fit(on_device, backend::free_memory(), "device");
    require_fit(on_host, base::available_host_memory(), "host");
  }
}

problem_data::buffer& problem_data::matching(std::size_t index, const buffer_spec& spec) {
  if (index >= buffers_.size() || buffers_[index].info.name != spec.name ||
      buffers_[index].info.bytes() != spec.count * spec.element_size) {
    throw error("arguments() must describe the same buffers each time that it is called");
  }
  return buffers_[index];
}

erased_args problem_data::reference_arguments() {
  return source_.arguments([&](std::size_t index, const buffer_spec& spec) {
    buffer& each = matching(index, spec);
    if (!each.info.is_result()) return each.initial.data();
    // This also faults the pages in, in parallel.
    backend::repeat_pattern(each.expected.data(), poison, each.info.bytes());
    if (each.info.starts_with_data()) {
      std::memcpy(each.expected.data(), each.initial.data(), each.info.bytes());
    }
    return each.expected.data();
  });
}

std::string problem_data::compute_reference() {
  const hooks_entry& hooks = source_.hooks();
  poison_is_ambiguous_ = hooks.check != nullptr;  // which may be blind to NaN
  sensitivity_rounds_ = 0;
  if (hooks.reference == nullptr) return "";

  tolerance_inputs inputs;
  for (const buffer& each : buffers_) {
    if (!each.info.starts_with_data()) continue;
    inputs.operations += static_cast<double>(each.info.scalars());
    const magnitudes found = sample_magnitudes(each.info, each.initial.data());
    inputs.input = {std::max(inputs.input.typical, found.typical),
                    std::max(inputs.input.finest, found.finest)};
  }
  const erased_args args = reference_arguments();
  const base::stopwatch watch;
  hooks.reference(source_.self(), args.get());
  reference_seconds_ = watch.seconds();
  inputs.operations = std::max(inputs.operations, source_.flops(device_args()));
  if (hooks.tolerance != nullptr) inputs.chosen = hooks.tolerance(source_.self(), args.get());

  for (buffer& each : buffers_) {
    if (!each.info.is_result()) continue;
    each.accepted.clear();
    poison_is_ambiguous_ |= each.own_comparison;
    if (each.own_comparison) continue;
    const std::byte* expected = each.expected.data();
    tolerance_inputs own = inputs;
    if (each.own_tolerance) own.chosen = tolerance_choice{*each.own_tolerance, false};
    std::string flaw = find_flaw_in_reference(each.info, expected, own.chosen);
    if (!flaw.empty()) return flaw;
    if (each.any_order) sort_elements(each.info, each.expected.data());
    // Once sorted, a value has no initial one to be held against.
    const bool has_initial = each.info.starts_with_data() && !each.any_order;
    each.wanted.emplace(each.info, expected, has_initial ? each.initial.data() : nullptr, own);
    each.accepted = {{backend::host_checksum(expected, each.info.bytes()), {0, 0}}};
    poison_is_ambiguous_ |= !each.info.starts_with_data() && contains_poison(each.info, expected);
  }
  return "";
}

void problem_data::learn_sensitivity() {
  double step = 0x1p-12;
  for (const buffer& each : buffers_) {
    if (is_real(each.info.scalar)) step = std::max(step, 4 * epsilon(each.info.scalar));
  }
  ++sensitivity_rounds_;
  std::vector<base::pages> copies;
  const erased_args args = source_.arguments([&](std::size_t index, const buffer_spec& spec) {
    const buffer& each = matching(index, spec);
    std::byte* copy = copies.emplace_back(each.info.bytes(), host_margin).data();
    if (each.info.starts_with_data()) {
      std::memcpy(copy, each.initial.data(), each.info.bytes());
      shrink_at_random(each.info, copy, step, sensitivity_rounds_);
    }
    return copy;
  });
  source_.hooks().reference(source_.self(), args.get());
  for (std::size_t index = 0; index < buffers_.size(); ++index) {
    buffer& each = buffers_[index];
    if (!each.wanted) continue;
    if (each.any_order) sort_elements(each.info, copies[index].data());
    each.wanted->learn_sensitivity(copies[index].data(), step);
  }
}

bool problem_data::verifiable() const {
  const auto holds_results = [](const buffer& each) {
    return each.info.is_result() && each.info.count > 0;
  };
  return source_.hooks().check != nullptr ||
         (source_.hooks().reference != nullptr && std::ranges::any_of(buffers_, holds_results));
}

bool problem_data::has_only_empty_results() const {
  const auto is_result = [](const buffer& each) { return each.info.is_result(); };
  const auto has_work = [&](const buffer& each) { return is_result(each) && each.info.count > 0; };
  return std::ranges::any_of(buffers_, is_result) && std::ranges::none_of(buffers_, has_work);
}

double problem_data::least_bytes_moved() const {
  double bytes = 0;
  for (const buffer& each : buffers_) bytes += each.info.least_traffic();
  return bytes;
}

std::vector<std::uint64_t> problem_data::poisons() const {
  if (poison_is_ambiguous_) return {poison, ~poison};
  return {poison};
}

void problem_data::restore() {
  for (const buffer& each : buffers_) {
    if (each.info.is_result() && each.pristine.get() != nullptr) {
      backend::copy(each.device->data(), each.pristine.get(), each.info.bytes(), on_);
    }
  }
}

void problem_data::keep_scratch() {
  for (buffer& each : buffers_) {
    if (each.info.role != buffer_role::scratch || each.accepted.contains(checksum(each))) continue;
    each.pristine = allocation(backend::allocate(each.info.bytes()));
    backend::copy(each.pristine.get(), each.device->data(), each.info.bytes(), on_);
  }
}

void problem_data::reset_scratch() {
  for (const buffer& each : buffers_) {
    if (each.info.role != buffer_role::scratch) continue;
    if (each.pristine.get() != nullptr) {
      backend::copy(each.device->data(), each.pristine.get(), each.info.bytes(), on_);
    } else {
      backend::fill_pattern(each.device->data(), poison, each.info.bytes(), on_);
    }
  }
}

void problem_data::poison_scratch() {
  for (buffer& each : buffers_) {
    if (each.info.role == buffer_role::scratch) each.pristine = {};
  }
  reset_scratch();
}

void problem_data::poison_outputs(std::uint64_t pattern) {
  for (const buffer& each : buffers_) {
    if (each.info.role == buffer_role::output) {
      backend::fill_pattern(each.device->data(), pattern, each.info.bytes(), on_);
    }
  }
}

std::uint64_t problem_data::checksum(const buffer& each) const {
  return backend::checksum(each.device->data(), each.info.bytes(), on_);
}

std::string problem_data::inspect_inputs_and_guards() {
  std::string first;
  for (buffer& each : buffers_) {
    std::string flaw = each.device->inspect_guards(each.info);
    if (each.info.role == buffer_role::input && !each.accepted.contains(checksum(each))) {
      backend::download(each.got.data(), each.device->data(), each.info.bytes());
      backend::upload(each.device->data(), each.initial.data(), each.info.bytes());
      flaw = find_changed_input(each.info, each.got.data(), each.initial.data());
    }
    if (first.empty()) first = flaw;
  }
  return first;
}

judgement problem_data::compare(std::size_t index, std::uint64_t pattern,
                                function_ref<void()> announce) {
  buffer& each = buffers_[index];
  backend::download(each.got.data(), each.device->data(), each.info.bytes());
  if (each.own_comparison) {
    bool equal = false;
    source_.arguments([&](std::size_t other, const buffer_spec& spec) {
      if (other == index) equal = spec.compare(each.got.data(), each.expected.data());
      return matching(other, spec).initial.data();
    });
    return {equal ? "" : fmt::format("'{}' fails its own comparison", each.info.name)};
  }
  if (each.any_order) sort_elements(each.info, each.got.data());
  expectation& wanted = each.wanted.value();
  judgement found = wanted.judge(each.got.data(), pattern);
  // One round may move a value very little, by chance.
  while (found.in_doubt && sensitivity_rounds_ < 3) {
    if (announce) announce();
    learn_sensitivity();
    found = wanted.judge(each.got.data(), pattern);
  }
  if (each.any_order && !found.flaw.empty()) found.flaw = "after sorting, " + found.flaw;
  return found;
}

problem_data::verdict problem_data::inspect_results(std::uint64_t pattern,
                                                    function_ref<void()> announce) {
  verdict all;
  if (!verifiable()) return all;
  const hooks_entry& hooks = source_.hooks();
  for (std::size_t index = 0; index < buffers_.size(); ++index) {
    buffer& each = buffers_[index];
    if (!each.info.is_result() || hooks.reference == nullptr) continue;
    const std::uint64_t sum = checksum(each);
    const auto known = each.accepted.find(sum);
    const judgement found = known != each.accepted.end() ? judgement{"", known->second}
                                                         : compare(index, pattern, announce);
    if (!each.own_comparison) {
      if (!all.error) all.error = found.error;
      all.error->include(found.error);
    }
    if (found.flaw.empty()) each.accepted.emplace(sum, found.error);
    if (all.flaw.empty()) all.flaw = found.flaw;
  }
  // Its answer is never kept, since it may look at more than the buffers.
  if (hooks.check == nullptr || !all.flaw.empty()) return all;
  const erased_args args = source_.arguments([&](std::size_t index, const buffer_spec& spec) {
    buffer& each = matching(index, spec);
    if (!each.info.is_result()) return each.initial.data();
    backend::download(each.got.data(), each.device->data(), each.info.bytes());
    return each.got.data();
  });
  if (!hooks.check(source_.self(), args.get())) all.flaw = "check() returned false";
  return all;
}

}  // namespace cuvette::detail::engine
