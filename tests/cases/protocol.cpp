#include "cases/protocol.hpp"

#include <doctest/doctest.h>
#include <sys/socket.h>

#include "support/records.hpp"

using namespace cuvette::detail;
using namespace cuvette::detail::cases;

namespace {

template <class Send>
message received(const Send& send) {
  int ends[2];
  REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
  const channel sender{base::descriptor(ends[0])};
  channel receiver{base::descriptor(ends[1])};
  send(sender);
  REQUIRE(receiver.receive());
  return receiver.next().value();
}

}  // namespace

TEST_CASE("a finished case arrives with what a file would not keep") {
  results::case_record record = timed("wide", 5, 100);
  record.warnings = {{"one"}, {"any wording", results::warning_kind::above_peak}};
  record.trace = {{.blocks = 7}};
  const message sent = received([&](const channel& to) { to.send(case_finished{3, record}); });
  const auto& got = std::get<case_finished>(sent);
  CHECK(got.index == 3);
  CHECK(got.record.id == record.id);
  CHECK(got.record.warnings.at(0).kind == results::warning_kind::other);
  CHECK(got.record.warnings.at(1).kind == results::warning_kind::above_peak);
  CHECK(got.record.trace.at(0).blocks == 7);
}

TEST_CASE("a line that is no message is a crash") {
  for (const char* line : {"\xFF\xFE\n", "[99, {}]\n", "{}\n"}) {
    const message got = received([&](const channel& to) { base::write_all(to.get(), line); });
    CHECK(std::get<worker_failed>(got).state == cuvette::status::crashed);
  }
}
