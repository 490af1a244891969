#include "simt/tracer/tracer.hpp"

#include <doctest/doctest.h>

#include "made_up_kernel.hpp"

using namespace made_up;
using cuvette::detail::results::launch_trace;

namespace {

constexpr lane_group one_warp{0, all_lanes};

/// Of a grid of blocks of one warp, which all do the same.
template <class Events>
launch_trace trace(const Events& events, std::int64_t blocks = 1) {
  test_kernel code;
  const cuvette::geometry shape{.grid = blocks, .block = 32};
  const auto nothing = [](std::uintptr_t, std::size_t) {};
  tracer watcher(code, shape, nothing);
  while (const auto block = watcher.next_block()) {
    watcher.begin_block(*block);
    events(watcher);
    watcher.end_block();
  }
  return watcher.result();
}

auto strided(access_form form, int stride) {
  return
      [=](observer& to) { send(to, one_warp, 1, form, [=](int lane) { return lane * stride; }); };
}

}  // namespace

TEST_CASE("a stride spreads one request over more sectors") {
  for (const auto& [stride, sectors] : {std::pair{1, 4}, {2, 8}, {8, 32}, {64, 32}}) {
    const auto reads = trace(strided(load, stride)).buffers.at(0).reads;
    CHECK(reads.requests == 1);
    CHECK(reads.request_bytes == 128);
    CHECK(reads.request_sectors == sectors);
    CHECK(reads.stride == stride);
  }
}

TEST_CASE("lanes that are reported one at a time make the same requests as a whole warp") {
  const launch_trace by_lane = trace([](observer& to) {
    for (int lane = 0; lane < 32; ++lane) {
      for (int round = 0; round < 3; ++round) {
        send(to, lane_group::of_thread(lane), 1, store, [=](int t) { return 32 * round + t; });
      }
    }
  });
  CHECK(by_lane.buffers.at(0).writes.requests == 3);
  CHECK(by_lane.buffers.at(0).writes.request_sectors == 12);
}

TEST_CASE("bank conflicts add passes, and a broadcast does not") {
  for (const auto& [stride, passes] : {std::pair{1, 1}, {2, 2}, {32, 32}, {33, 1}, {0, 1}}) {
    const launch_trace launch = trace(strided(shared_load, stride));
    CHECK(launch.shared_passes == passes);
    CHECK(launch.least_shared_passes == 1);
    CHECK(launch.shared_bytes == 4096);
  }
}

TEST_CASE("a few blocks stand for a large grid") {
  int seen = 0;
  const launch_trace launch = trace(
      [&](observer& to) {
        ++seen;
        send(to, one_warp, 1, atomic_add, first);
        to.release_barrier();
      },
      1'000'000);
  CHECK(seen == 32);
  CHECK(launch.blocks == 1e6);
  CHECK(launch.barriers == 1);
  CHECK(launch.buffers.at(0).atomic_queue == 32e6);
}
