// The program that holds experiments and runs them for the `cuvette` command. The build defines
// CUVETTE_EXPERIMENTS as CUVETTE_EXPERIMENT(stem) for each file.

#include <cuvette/detail/registry.hpp>

#ifndef CUVETTE_EXPERIMENTS
#define CUVETTE_EXPERIMENTS
#endif

extern const char* const cuvette_revision;

#define CUVETTE_EXPERIMENT(stem) \
  extern "C" void cuvette_describe_##stem(cuvette::detail::description&);
CUVETTE_EXPERIMENTS
#undef CUVETTE_EXPERIMENT

#define CUVETTE_EXPERIMENT(stem) {#stem, cuvette_describe_##stem},
constexpr cuvette::detail::engine::registry_entry registry[] = {CUVETTE_EXPERIMENTS{"", nullptr}};
constexpr std::size_t count = sizeof registry / sizeof registry[0] - 1;
static_assert(cuvette::detail::engine::stems_are_distinct(registry, count),
              "cuvette: two experiment files have the same name");

int main() { return cuvette::detail::engine::serve(registry, count, cuvette_revision); }
