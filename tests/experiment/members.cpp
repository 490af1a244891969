#include <cuvette/detail/members.hpp>

#include <array>
#include <complex>
#include <vector>

#include "support/errors.hpp"

using namespace cuvette::detail;

namespace {

using offsets = std::vector<std::size_t>;

template <class T>
offsets offsets_of() {
  offsets found;
  for (const member_type& each : members_of<T>()) found.push_back(each.offset);
  return found;
}

struct key_value {
  long long key;
  int value;
};

struct nested {
  key_value inner;
  char after_padding;
  std::array<short, 2> pair;
  alignas(16) bool flag;
};

struct derived : key_value {
  double more;
};

struct with_union {
  char tag;
  union {
    char small;
    int large;
  };
};

struct with_bits {
  unsigned low : 4;
  unsigned high : 4;
};

struct with_class {
  char tag;
  std::complex<float> value;
};

struct long_array {
  int values[100];
};

}  // namespace

TEST_CASE("a struct's numbers are found through arrays, inner structs and bases") {
  CHECK(offsets_of<key_value>() == offsets{0, 8});
  CHECK(offsets_of<nested>() == offsets{0, 8, 16, 18, 20, 32});
  CHECK(offsets_of<derived>() == offsets{0, 8, 16});
  CHECK(members_of<derived>()[2].scalar.kind == number_kind::real);
}

TEST_CASE("no byte that may hold a value is taken for padding") {
  REQUIRE(offsets_of<with_union>() == offsets{0, 4});
  CHECK(members_of<with_union>()[1].scalar.size == 4);
  REQUIRE(offsets_of<with_class>() == offsets{0, 4});
  CHECK(members_of<with_class>()[1].scalar.size == 8);
  CHECK(offsets_of<with_bits>().empty());
  CHECK(offsets_of<long_array>().empty());
}
