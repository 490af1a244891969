#pragma once

#include <unordered_map>

#include "results/record.hpp"

namespace cuvette::detail::results {

/// Finds records by their case. It copies nothing, so the records must stay where they are.
class case_index {
 public:
  case_index() = default;
  explicit case_index(const std::vector<case_record>& records) {
    for (const case_record& record : records) add(record);
  }

  /// Returns false if it has that case already.
  bool add(const case_record& record) { return records_.emplace(record.id, &record).second; }

  const case_record* find(const case_id& id) const {
    const auto found = records_.find(id);
    return found != records_.end() ? found->second : nullptr;
  }

 private:
  std::unordered_map<std::reference_wrapper<const case_id>, const case_record*, case_id::hash,
                     std::equal_to<case_id>>  // NOLINT(modernize-use-transparent-functors)
      records_;
};

}  // namespace cuvette::detail::results
