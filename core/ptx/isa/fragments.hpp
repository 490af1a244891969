#pragma once

#include "ptx/isa/products.hpp"

// How a warp holds a matrix in its registers.
namespace cuvette::detail::ptx {

enum class matrix_role : u8 { a, b, sums };

/// Where each element of some registers lies in a matrix that is stored as `multiply` takes it.
class fragment {
 public:
  fragment() = default;

  /// A `wmma` of 8 rows and more columns is the transpose of the one with the sides exchanged.
  fragment(matrix_role role, const product_form& shape, type its);

  /// How many registers it takes to hold every element once.
  int registers() const { return registers_; }
  int parts() const { return parts_; }
  int index_of(int reg, int lane, int part) const {
    return places_[(reg * parts_ + part) * warp_size + lane];
  }

  template <class Word>
  void gather(const context& c, std::span<const slot> from, Word* matrix) const {
    for_each_part(registers_, [&](int reg, int shift, const u16* places) {
      const Word* words = c.words<Word>(from[reg]);
      const Word ones = ~Word{0} >> (8 * sizeof(Word) - bits_);
      for (int lane = 0; lane < warp_size; ++lane)
        matrix[places[lane]] = words[lane] >> shift & ones;
    });
  }

  /// Registers beyond those that it takes repeat the first ones.
  template <class Word>
  void scatter(const context& c, const Word* matrix, std::span<const slot> to) const {
    for_each_part(static_cast<int>(to.size()), [&](int reg, int shift, const u16* places) {
      Word* words = c.words<Word>(to[reg]);
      for (int lane = 0; lane < warp_size; ++lane)
        words[lane] = (shift != 0 ? words[lane] : 0) | matrix[places[lane]] << shift;
    });
  }

 private:
  template <class Visit>
  void for_each_part(int count, const Visit& visit) const {
    for (int reg = 0; reg < count; ++reg) {
      for (int part = 0; part < parts_; ++part)
        visit(reg, part * bits_,
              &places_[std::size_t{1} * (reg % registers_ * parts_ + part) * warp_size]);
    }
  }

  int bits_ = 0, parts_ = 0, registers_ = 0;
  std::vector<u16> places_;
};

/// Takes a shape such as `.m16n8k16`.
product_form take_product_shape(builder& b);

/// Takes the next type, which may have fewer bits than a byte.
type take_matrix_type(builder& b);

/// The registers of a vector, which must have at least that many.
std::vector<slot> matrix_sources(builder& b, const operand& vector, type its, int least);
std::vector<slot> matrix_targets(builder& b, const operand& vector, type its, int least);

}  // namespace cuvette::detail::ptx
