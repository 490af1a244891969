#include "engine/failure.hpp"

#include <cuvette/error.hpp>

#include <algorithm>

#include "base/text.hpp"
#include "simt/fault.hpp"

namespace cuvette::detail::engine {
namespace {

/// A GPU tells the kind of some faults by its `cudaError_t`, but never their place.
results::finding finding_on_device(int code) {
  constexpr int illegal_address = 700;
  constexpr int assertion = 710;
  constexpr int misaligned_address = 716;
  return finding_at(code == illegal_address      ? results::finding_kind::illegal_address
                    : code == assertion          ? results::finding_kind::failed_assertion
                    : code == misaligned_address ? results::finding_kind::misaligned_access
                                                 : results::finding_kind::crash);
}

failure thrown_failure() {
  try {
    throw;
  } catch (const bad_input_file&) {
    throw;
  } catch (const launch_error& cause) {
    return {status::launch_error, cause.what()};
  } catch (const simt::fault& cause) {
    return {status::wrong, cause.what(), cause.found()};
  } catch (const simt::unsupported& cause) {
    return {status::skipped, cause.what()};
  } catch (const simt::trap& cause) {
    return {status::crashed, cause.what(), cause.found()};
  } catch (const device_error& cause) {
    return {status::crashed, cause.what(), finding_on_device(cause.status())};
  } catch (const kernel_fault& cause) {
    return {status::wrong, cause.what()};
  } catch (const error& cause) {
    return {status::crashed, cause.what()};
  } catch (const std::exception& cause) {
    return {status::crashed, fmt::format("exception: {}", cause.what())};
  } catch (const char* text) {
    return {status::crashed, fmt::format("exception: {}", text)};
  } catch (...) {
    return {status::crashed, "an exception that is no std::exception"};
  }
}

}  // namespace

failure current_failure() {
  failure cause = thrown_failure();
  std::vector<simt::logged_finding> all = simt::finding_log::instance().take();
  if (const auto first = std::ranges::find_if(all, &simt::logged_finding::fails);
      first != all.end()) {
    constexpr std::array states{status::ok, status::wrong, status::crashed, status::skipped};
    cause = {states.at(static_cast<std::size_t>(first->weight)), first->found.message,
             first->found};
    all.erase(first);
  }
  cause.found.message.clear();  // it gets the case's, which may say more
  cause.others = std::move(all);
  return cause;
}

}  // namespace cuvette::detail::engine
