#pragma once

#include <string>

#include "engine/verify/poison.hpp"
#include "engine/verify/yardstick.hpp"
#include "results/record.hpp"

namespace cuvette::detail::engine {

struct judgement {
  std::string flaw;  ///< empty if there is none
  results::error_record error{0, 0};
  bool in_doubt = false;  ///< rounding in larger values could explain every mismatch
};

/// What a result should hold, member by member. It borrows the arrays, which are in host memory.
class expectation {
 public:
  /// `initial` is what the buffer holds before a launch, and null if it is poisoned.
  expectation(buffer_info buffer, const void* expected, const void* initial,
              const tolerance_inputs& inputs);

  /// `unwritten` is the pattern that `got` held before the launch, if it was poisoned.
  judgement judge(const void* got, std::uint64_t unwritten);

  /// Takes the reference's result for inputs that were each moved by up to `step` of their size.
  /// How far a value moves tells the size of the terms that it is made of.
  void learn_sensitivity(const void* moved, double step);

 private:
  struct tally;

  tally count_reals(std::size_t member, const void* got, std::uint64_t unwritten) const;
  tally count_exact(std::size_t member, const void* got, std::uint64_t unwritten) const;
  bool left_out_by_both(std::size_t index, const void* got, std::uint64_t unwritten) const;
  std::string describe(const tally& found, const void* got, std::uint64_t unwritten) const;
  std::string describe_tolerance(const tally& found) const;
  void make_yardsticks();
  void find_padding();
  bool is_padding(const member_type& member) const;
  bool differs_only_in_padding(std::size_t index, const void* got) const;

  buffer_info buffer_;
  const void* expected_;
  const void* initial_;
  tolerance_inputs inputs_;

  // Made at the first comparison, which a result that is right to the bit never needs.
  std::vector<std::optional<yardstick>> yardsticks_;  // for each member that is real
  std::vector<bool> padding_;  // the bytes of a struct that the reference writes in no element
  double doubt_limit_ = 0;
  double finest_scale_ = INFINITY;
  std::vector<double> sensitivity_;  // for each scalar, once it is learnt
};

}  // namespace cuvette::detail::engine
