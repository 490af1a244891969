#include "ptx/isa/opcodes.hpp"
#include "ptx/isa/reals.hpp"

namespace cuvette::detail::ptx {
namespace {

/// A comparison, made of `<`, `<=`, `==` or "neither is NaN" by swapping and negating.
struct relation {
  enum : u8 { less, at_most, equal, unequal, ordered } test;
  bool swapped = false;
  bool negated = false;
};

relation take_relation(builder& b, type its) {
  using r = relation;
  constexpr std::array<relation, 14> all{{{r::equal},
                                          {r::unequal},
                                          {r::less},
                                          {r::at_most},
                                          {r::less, true},
                                          {r::at_most, true},
                                          {r::unequal, false, true},
                                          {r::equal, false, true},
                                          {r::at_most, true, true},
                                          {r::less, true, true},
                                          {r::at_most, false, true},
                                          {r::less, false, true},
                                          {r::ordered},
                                          {r::ordered, false, true}}};
  int index = b.take_one({"eq", "ne", "lt", "le", "gt", "ge"});
  if (index < 0) {
    index = its.is_integer() ? b.take_one({"lo", "ls", "hi", "hs"})
                             : b.take_one({"equ", "neu", "ltu", "leu", "gtu", "geu", "num", "nan"});
    require(index >= 0 && !its.is_signed());
    index += its.is_integer() ? 2 : 6;
  }
  return all[index];
}

value negation(builder& b, value holds) {
  return b.compute([](bool p) { return !p; }, holds);
}

value compare(builder& b, relation how, value x, value y) {
  if (how.swapped) std::swap(x, y);
  value holds;
  with_type<u16, s16, u32, s32, u64, s64, float, double>(x.its, [&]<class T>(T) {
    holds = how.test == relation::less      ? b.compute([](T p, T q) { return p < q; }, x, y)
            : how.test == relation::at_most ? b.compute([](T p, T q) { return p <= q; }, x, y)
            : how.test == relation::equal
                ? b.compute([](T p, T q) { return p == q; }, x, y)
                : b.compute([](T p, T q) { return (p < q) != (p > q); }, x, y);
  });
  if (how.test == relation::ordered) {
    with_real(x.its, [&]<class T>(T) {
      holds = b.compute([](T p, T q) { return !std::isunordered(p, q); }, x, y);
    });
  }
  return how.negated ? negation(b, holds) : holds;
}

/// What `set` and `setp` share.
class comparison {
 public:
  explicit comparison(builder& b)
      : its(b.take_type()),
        b_(b),
        how_(take_relation(b, its)),
        join_(b.take_one({"and", "or", "xor"})),
        x_(b.read(1, its)),
        y_(b.read(2, its)) {
    if (!its.is_integer() && b.take("ftz") && its != f64) {
      x_ = flush(b, x_);
      y_ = flush(b, y_);
    }
  }

  value of_half(int half) const {
    return its.is_narrow_real() ? compare(b_, how_, widened(b_, x_, half), widened(b_, y_, half))
                                : compare(b_, how_, x_, y_);
  }

  /// With the predicate that is the last operand, if there is one.
  value joined(value holds) const {
    if (join_ < 0) return holds;
    const value other = b_.read(3, pred);
    return join_ == 0   ? b_.compute([](bool p, bool q) { return p && q; }, holds, other)
           : join_ == 1 ? b_.compute([](bool p, bool q) { return p || q; }, holds, other)
                        : b_.compute([](bool p, bool q) { return p != q; }, holds, other);
  }

  const type its;

 private:
  builder& b_;
  relation how_;
  int join_;
  value x_, y_;
};

void decode_setp(builder& b) {
  const comparison test(b);
  const value holds = test.of_half(0);
  if (b.at(0).kind != operand_kind::vector) {
    b.assign(test.joined(holds));
    return;
  }
  const auto both = b.parts(b.at(0), 2);
  b.assign(both[0], test.joined(holds));
  b.assign(both[1], test.joined(test.its.pair ? test.of_half(1) : negation(b, holds)));
}

void decode_set(builder& b) {
  const type result = b.take_type();
  const comparison test(b);
  const u32 truth = result.is_integer()              ? ~0U
                    : result == f32                  ? 0x3F80'0000
                    : result.kind == type_kind::half ? 0x3C00
                                                     : 0x3F80;
  require(result.bits <= 32);
  b.assign(for_halves(b, {result.kind, result.bits, test.its.pair}, [&](int half) {
    return b.compute([](u32 holds, u32 one) { return holds & one; },
                     test.joined(test.of_half(half)), b.constant(truth));
  }));
}

void select(builder& b, type its, value first) {
  with_word(its, [&]<class T>(T) {
    b.assign(b.compute(
        [](T x, T y, s32 chosen) {
          return (x & static_cast<T>(chosen)) | (y & ~static_cast<T>(chosen));
        },
        b.read(1, its), b.read(2, its), first));
  });
  b.last().role = value_role::selects;
}

void decode_slct(builder& b) {
  const type its = b.take_type();
  const type of_test = b.take_type();
  const value test = b.read(3, of_test);
  select(b, its,
         compare(b, {relation::at_most}, b.constant(0, of_test),
                 of_test == f32 && b.take("ftz") ? flush(b, test) : test));
}

}  // namespace

void add_comparison_opcodes(opcode_table& table) {
  table["setp"] = decode_setp;
  table["set"] = decode_set;
  table["selp"] = [](builder& b) { select(b, b.take_type(), b.read(3, pred)); };
  table["slct"] = decode_slct;
}

}  // namespace cuvette::detail::ptx
