#include "engine/verify/problem_data.hpp"

#include <cuvette/device.hpp>
#include <cuvette/error.hpp>

#include <algorithm>

#include "base/text.hpp"
#include "base/units.hpp"
#include "device/host_memory.hpp"
#include "engine/verify/mismatch.hpp"

namespace cuvette::detail::engine {
namespace {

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
      initial_pages(info.bytes(), host_margin),
      initial(initial_pages.data()),
      expected(info.bytes(), host_margin),
      got(info.bytes(), host_margin) {
  if (spec.own_tolerance != nullptr) own_tolerance = *spec.own_tolerance;
  for (const base::pages* each : {&initial_pages, &expected, &got}) each->prefer_huge_pages();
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
    return buffers_.emplace_back(spec).initial;
  });
  // A file's expected values hold for one input.
  if (std::ranges::any_of(buffers_,
                          [](const buffer& each) { return each.info.expected_tensor.has_value(); }))
    has_random_input_ = false;
  require_room();
  device_args_ = source.arguments([&](std::size_t index, const buffer_spec& spec) {
    buffer& each = matching(index, spec);
    const std::size_t bytes = each.info.bytes();
    std::byte* memory = each.device.emplace(each.info).data();
    if (each.info.starts_with_data()) {
      if (each.info.is_result()) each.pristine = allocation(backend::allocate(bytes));
      if (!each.info.initial_tensor) {
        fill(spec, draw_, each.initial, 0, spec.count);
      } else {
        if (device().emulated && !each.info.is_result())
          each.initial = static_cast<std::byte*>(backend::host_view(memory));
        read_tensor(*each.info.initial_tensor, each.initial);
      }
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
  if (!each.has_one_copy()) backend::upload(each.device->data(), each.initial, each.info.bytes());
  if (each.info.is_result()) {
    backend::copy(each.pristine.get(), each.device->data(), each.info.bytes(), on_);
  } else {
    each.accepted = {{checksum(each), {}}};
  }
}

void problem_data::fill_on_host(const draw& numbers) {
  source_.arguments([&](std::size_t index, const buffer_spec& spec) {
    buffer& each = matching(index, spec);
    if (each.random) fill(spec, numbers, each.initial, 0, spec.count);
    return each.initial;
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

void problem_data::require_room() const {
  double on_device = 0;
  double on_host = 0;
  for (const buffer& each : buffers_) {
    const auto bytes = static_cast<double>(each.info.bytes());
    on_device += each.info.starts_with_data() && each.info.is_result() ? 2 * bytes : bytes;
    if (device().emulated && each.info.initial_tensor && !each.info.is_result()) continue;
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

bool problem_data::verifiable() const {
  const auto holds_results = [&](const buffer& each) {
    return is_compared(each) && each.info.count > 0;
  };
  return source_.hooks().check != nullptr || std::ranges::any_of(buffers_, holds_results);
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
      if (each.has_one_copy()) {
        read_tensor(each.info.initial_tensor.value(), each.initial);
      } else {
        backend::upload(each.device->data(), each.initial, each.info.bytes());
      }
      flaw = find_changed_input(each.info, each.got.data(), each.initial);
    }
    if (first.empty()) first = flaw;
  }
  return first;
}

}  // namespace cuvette::detail::engine
