#include "engine/needs.hpp"

#include <cuvette/device.hpp>

#include "base/text.hpp"
#include "device/identity.hpp"

namespace cuvette::detail::engine {
namespace {

std::string name_of(architecture which) {
  return std::to_string(which.number) + std::string(which.suffix != 0 ? 1 : 0, which.suffix);
}

int gpu_number() { return device().emulated ? 0 : backend::identify().device.architecture(); }

}  // namespace

std::string unmet_need(architecture needed, int gpu, architecture compiled) {
  if (compiled.offers(needed)) return "";
  const std::string need =
      fmt::format("needs sm_{}{}", name_of(needed), needed.suffix == 0 ? " or later" : "");
  if (gpu != 0 && !architecture(gpu, 'a').offers(needed))
    return fmt::format("{}, but this GPU is sm_{}", need, gpu);
  const architecture advice = gpu != 0 ? architecture(gpu, needed.suffix) : needed;
  return fmt::format(
      "{0}, but was {1}; build it with --arch {2} or -Dgpu_architectures={2}", need,
      compiled.number != 0 ? "compiled for sm_" + name_of(compiled) : "not compiled for this GPU",
      name_of(advice));
}

std::string unmet_need(const variant_entry& variant) {
  if (variant.compiled_for == nullptr) return "";
  static const int gpu = gpu_number();
  return unmet_need(variant.needs, gpu, variant.compiled_for());
}

}  // namespace cuvette::detail::engine
