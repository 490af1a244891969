#pragma once

#include "engine/engine.hpp"

namespace cuvette::detail {

/// The records of a job's cases, while it runs. A case is open until the listener has its record.
/// Failures are handed over at once; a success waits, since teardown may yet fail.
class case_list {
 public:
  case_list(const experiment_info& experiment, const job& work, const job_listener& listener)
      : work_(work), listener_(listener), closed_(work.cases.size()) {
    for (const case_request& request : work.cases) {
      records_.push_back(blank_record(experiment, work.params, request));
    }
  }

  std::size_t size() const { return records_.size(); }
  const case_request& request(std::size_t index) const { return work_.cases[index]; }
  case_record& record(std::size_t index) { return records_[index]; }
  bool is_open(std::size_t index) const { return !closed_[index]; }

  std::vector<std::size_t> open() const {
    std::vector<std::size_t> indices;
    for (std::size_t i = 0; i < size(); ++i) {
      if (is_open(i)) indices.push_back(i);
    }
    return indices;
  }

  void begin(const std::vector<std::size_t>& indices, const char* step) const {
    listener_.begin(indices, step);
  }

  /// Ends a case without a time.
  void close(std::size_t index, status state, const std::string& message) {
    case_record& ended = records_[index];
    ended.state = state;
    ended.message = message;
    ended.time_ns.reset();
    ended.measured.reset();
    ended.over_baseline.reset();
    hand_over(index);
  }

  void close_rest() {
    for (const std::size_t index : open()) hand_over(index);
  }

 private:
  void hand_over(std::size_t index) {
    closed_[index] = true;
    listener_.finish(index, records_[index]);
  }

  const job& work_;
  const job_listener& listener_;
  std::vector<case_record> records_;
  std::vector<bool> closed_;
};

}  // namespace cuvette::detail
