#include "engine/failure.hpp"

#include <cuvette/error.hpp>

#include "base/text.hpp"

namespace cuvette::detail::engine {

failure current_failure() {
  try {
    throw;
  } catch (const bad_input_file&) {
    throw;
  } catch (const launch_error& cause) {
    return {status::launch_error, cause.what()};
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

}  // namespace cuvette::detail::engine
