#include "simt/tracer/tracer.hpp"

#include <doctest/doctest.h>

#include <numeric>

#include "made_up_kernel.hpp"

using namespace made_up;
using cuvette::detail::results::launch_trace;
using cuvette::detail::results::traffic;

namespace {

constexpr lane_group one_warp{0, all_lanes};

/// Of a grid whose blocks all do the same.
template <class Events>
launch_trace trace(const Events& events, std::int64_t blocks = 1) {
  test_kernel code;
  const cuvette::geometry shape{.grid = blocks, .block = 64};
  const auto nothing = [](std::uintptr_t, std::size_t) {};
  trace_session session(1);
  const auto launch = [&] {
    tracer watcher(code, shape, session);
    while (const auto block = watcher.next_block()) {
      watcher.begin_block(*block);
      events(watcher);
      watcher.end_block();
    }
    session.add_launch(watcher.result());
  };
  return session.record(nothing, launch).at(0);
}

auto strided(access_form form, int stride) {
  return
      [=](observer& to) { send(to, one_warp, 1, form, [=](int lane) { return lane * stride; }); };
}

/// Each lane takes the element of `size` bytes at `index(lane)`, or none if that is negative.
bank_passes passes(access_form form, std::size_t size, int (*index)(int)) {
  warp_request request{.size = size, .form = form};
  for (int lane = 0; lane < warp_size; ++lane) {
    request.lanes |= index(lane) >= 0 ? 1U << lane : 0;
    request.addresses[lane] = size * index(lane);
  }
  return count_bank_passes(request, false);
}

}  // namespace

TEST_CASE("a stride spreads one request over more sectors") {
  for (const auto& [stride, sectors] : {std::pair{1, 4}, {2, 8}, {8, 32}, {64, 32}}) {
    const auto reads = trace(strided(load, stride)).accesses.at(0);
    CHECK(reads.total.requests == 1);
    CHECK(reads.total.request_bytes == 128);
    CHECK(reads.total.request_sectors == sectors);
    CHECK(reads.total.ideal_sectors == 4);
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
  CHECK(by_lane.accesses.at(0).total.requests == 3);
  CHECK(by_lane.accesses.at(0).total.request_sectors == 12);
}

TEST_CASE("lanes in two buffers make one request, and none of them is lost") {
  const region other{buffer * 2, 16384, region_kind::buffer, "other", 4};
  lane_addresses addresses{};
  for (std::uintptr_t lane = 0; lane < 32; ++lane)
    addresses[lane] = (lane % 2 == 0 ? buffer : other.address) + 4 * lane;
  for (const bool one_by_one : {false, true}) {
    const launch_trace launch = trace([&](observer& to) {
      for (int i = 0; i < (one_by_one ? 32 : 2); ++i) {
        const unsigned lanes = (one_by_one ? 1U : 0x5555'5555U) << i;
        to.access({{0, lanes}, 1, load, 4, addresses, i % 2 == 0 ? data_region : other});
      }
    });
    REQUIRE(launch.accesses.size() == 2);
    CHECK(launch.accesses[0].total.requests + launch.accesses[1].total.requests == 1);
    for (const auto& each : launch.accesses) CHECK(each.total.request_sectors == 4);
  }
}

TEST_CASE("bank conflicts add passes, and a broadcast does not") {
  for (const auto& [stride, count] : {std::pair{1, 1}, {2, 2}, {32, 32}, {33, 1}, {0, 1}}) {
    const launch_trace launch = trace(strided(shared_load, stride));
    CHECK(launch.accesses.at(0).total.wavefronts == count);
    CHECK(launch.accesses.at(0).total.ideal_wavefronts == 1);
    CHECK(launch.shared_bytes == 4096);
  }
}

TEST_CASE("wide accesses take the wavefronts that an H100 counts") {
  struct pattern {
    int (*index)(int);
    std::array<int, 4> counted;  // loads of 8 and 16 bytes, then stores
  };
  const pattern patterns[] = {
      {[](int lane) { return lane; }, {2, 4, 2, 4}},
      {[](int) { return 0; }, {1, 2, 2, 4}},
      {[](int lane) { return lane / 2; }, {1, 2, 2, 4}},
      {[](int lane) { return lane % 2; }, {1, 2, 2, 4}},
      {[](int lane) { return lane % 4; }, {2, 4, 2, 4}},
      {[](int lane) { return lane / 8 * 32; }, {4, 4, 4, 4}},
      {[](int lane) { return lane % 16 * 2; }, {4, 8, 4, 8}},
      {[](int lane) { return lane * 4; }, {8, 16, 8, 16}},
      {[](int lane) { return lane < 8 ? lane : -1; }, {1, 1, 1, 1}},
      {[](int lane) { return lane % 2 != 0 ? -1 : lane / 2; }, {1, 2, 2, 4}}};
  for (const auto& [index, counted] : patterns) {
    CHECK(std::array{passes(shared_load, 8, index).taken, passes(shared_load, 16, index).taken,
                     passes(shared_store, 8, index).taken,
                     passes(shared_store, 16, index).taken} == counted);
  }
}

TEST_CASE("a second pass over data is as far from the first as all warps have gone meanwhile") {
  const launch_trace launch = trace([](observer& to) {
    for (int warp = 0; warp < 2; ++warp) {  // one after the other, as an executor runs them
      for (code_site pass = 1; pass <= 2; ++pass) {
        for (int step = 0; step < 64; ++step)
          send(to, {warp, all_lanes}, pass, load, [=](int thread) { return 64 * step + thread; });
      }
    }
  });
  const traffic& again = launch.accesses.at(1).total;
  CHECK(launch.accesses.at(0).total.sectors == 512);
  CHECK(again.sectors == 0);
  CHECK(again.fetching_requests == 0);
  CHECK(again.repeats.at(14) == 512);  // 2^7 lines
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

TEST_CASE("a sample has no block twice, and finds the work of a triangle") {
  for (const cuvette::extent grid : {cuvette::extent{6, 1}, {64, 64}, {1000, 30}, {7, 500}}) {
    grid_sample sample(grid);
    std::set<std::int64_t> seen;
    double below_diagonal = 0;
    while (const auto block = sample.next(0)) {
      CHECK(seen.insert(*block).second);
      const bool works =
          (2 * (*block % grid.x) + 1) * grid.y < (2 * (*block / grid.x) + 1) * grid.x;
      sample.add_work(works ? 1 : 0.1);
      below_diagonal += works ? 1 : 0;
    }
    CHECK(std::ssize(seen) == std::min<std::int64_t>(grid.count(), 256));
    CHECK(below_diagonal / sample.blocks() == doctest::Approx(0.5).epsilon(0.03));
  }
}
