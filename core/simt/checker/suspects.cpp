#include "simt/checker/suspects.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "simt/findings.hpp"

namespace cuvette::detail::simt {

void suspect_list::add(suspicion kind, const block_access& earlier, const block_access& later,
                       const region& where, std::string lack) {
  if (!known_.emplace(kind, earlier.access.site, later.access.site).second) return;
  suspects_.push_back({kind, earlier, later, where.place(earlier.access.address, later.access.size),
                       std::move(lack)});
}

void suspect_list::report(const kernel& code, const geometry& shape, bool has_fences) {
  std::vector<suspect> all = std::exchange(suspects_, {});
  std::erase_if(all, [&](const suspect& each) {
    const auto is_validated = [&](code_site load) { return each.involves(load); };
    return (each.kind == suspicion::volatile_flag && has_fences) ||
           (each.kind == suspicion::probe && std::ranges::any_of(validated_, is_validated));
  });
  const auto races_at = [&](code_site site) {
    return std::ranges::any_of(all, [&](const suspect& each) {
      return each.kind != suspicion::unwritten && each.kind != suspicion::same_value &&
             each.kind != suspicion::unfenced && each.involves(site);
    });
  };
  const auto text_of = [&](const block_access& one) {
    return describe_access(code, shape, one.block, one.access);
  };
  finding_log& log = finding_log::instance();
  for (const suspect& each : all) {
    source_place place = code.source_line(each.later.access.site);
    source_place other = code.source_line(each.earlier.access.site);
    // Which access runs first can change with the size; the race should keep its place.
    if (code.comes_after(each.earlier.access.site, each.later.access.site)) std::swap(place, other);
    const bool is_symptom = races_at(each.later.access.site);
    if (each.kind == suspicion::unwritten) {
      if (is_symptom) continue;
      log.add(finding_kind::uninitialized_read, place,
              fmt::format("uninitialized read of {}, which nothing wrote: {}", each.element,
                          text_of(each.later)));
    } else if (each.kind == suspicion::same_value) {
      if (is_symptom) continue;
      log.add(finding_kind::same_value_race, place,
              fmt::format("same-value race on {}: {}, and {}, store one value with nothing to "
                          "order them",
                          each.element, text_of(each.earlier), text_of(each.later)),
              severity::warning, other);
    } else if (each.kind == suspicion::unfenced) {
      log.add(finding_kind::missing_proxy_fence, code.source_line(each.later.access.site),
              fmt::format("missing proxy fence for {}: between {}, and {}, {}", each.element,
                          text_of(each.earlier), text_of(each.later), each.lack),
              severity::fault, code.source_line(each.earlier.access.site));
    } else {
      // A read that found nothing there was meant for what the copy brings.
      const code_site first = each.earlier.access.site;
      const bool is_early =
          each.later.access.form.asynchronous() && has(suspicion::unwritten, first, first);
      log.add(finding_kind::data_race, place,
              fmt::format("data race on {}: {}, and {}, with {}", each.element,
                          text_of(each.earlier), text_of(each.later),
                          is_early            ? "no wait for the copy before the read"
                          : each.lack.empty() ? "nothing to order them"
                                              : each.lack),
              severity::fault, other);
    }
  }
}

}  // namespace cuvette::detail::simt
