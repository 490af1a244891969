#include "simt/checker/checker.hpp"

#include "made_up_kernel.hpp"
#include "simt/findings.hpp"
#include "support/errors.hpp"

using namespace made_up;

namespace {

constexpr const char* clean = "";
constexpr lane_group warp0{0, all_lanes};
constexpr lane_group warp1{1, all_lanes};

/// The findings for some events, which start in the first of many blocks of two warps.
template <class Events>
std::vector<logged_finding> findings(const Events& events) {
  const test_kernel code;
  const cuvette::geometry shape{.grid = 1000, .block = 64};
  checker watcher(code, shape);
  watcher.begin_block(0);
  events(watcher);
  watcher.end_block();
  watcher.finish();
  return finding_log::instance().take();
}

template <class Events>
std::string finding(const Events& events) {
  const std::vector<logged_finding> all = findings(events);
  return all.empty() ? clean : all.front().found.message;
}

constexpr int payload(int /*thread*/) { return 100; }

void barrier(observer& to, code_site site) {
  to.reach_barrier(warp0, barrier_place{site});
  to.reach_barrier(warp1, barrier_place{site});
  to.release_barrier();
}

void next_block(observer& to, std::int64_t block = 1) {
  to.end_block();
  to.begin_block(block);
}

}  // namespace

TEST_CASE("one warp reads what another wrote only after a barrier") {
  const auto exchange = [](bool waits) {
    return finding([=](observer& to) {
      send(to, warp0, 1, shared_store, own);
      if (waits) barrier(to, 2);
      send(to, warp1, 3, shared_load, [](int thread) { return thread - 32; });
    });
  };
  CHECK(exchange(true) == clean);
  CHECK(exchange(false) ==
        "data race on shared tile[0]: the write by thread 0 of block 0 at k.ptx:1, and the read by "
        "thread 32 of block 0 at k.ptx:3, with nothing to order them");
}

TEST_CASE("a race has one place, whichever access runs first") {
  for (const auto& [first_site, second_site] : {std::pair(3, 7), std::pair(7, 3)}) {
    const auto found = findings([sites = std::pair(first_site, second_site)](observer& to) {
                         send(to, {0, 1}, sites.first, store, first);
                         send(to, {1, 1}, sites.second, store, first);
                       })
                           .at(0)
                           .found;
    CHECK(found.kind == "data race");
    CHECK(found.file == "k.ptx");
    CHECK(found.line == 7);
  }
}

TEST_CASE("the lanes of one instruction race with each other, unless they are atomics") {
  check_mentions(finding([](observer& to) { send(to, {0, 0b1010}, 1, store, first); }),
                 "the write by thread 1 of block 0 at k.ptx:1, and the write by thread 3");
  CHECK(finding([](observer& to) { send(to, warp0, 1, atomic_add, first); }) == clean);
}

TEST_CASE("__syncwarp orders the writes of its own lanes, and a shuffle none") {
  const auto after = [](warp_operation operation, unsigned lanes) {
    return finding([=](observer& to) {
      send(to, warp0, 1, shared_store, own);
      to.warp_met({0, lanes}, operation);
      send(to, warp0, 2, shared_load, [](int thread) { return thread ^ 16; });
    });
  };
  CHECK(after(warp_operation::sync, all_lanes) == clean);
  check_mentions(after(warp_operation::sync, 0xFFFF), "data race");
  check_mentions(after(warp_operation::shuffle, all_lanes), "data race");
}

TEST_CASE(
    "a flag hands data to another block only with a fence of the device's scope on each side") {
  using scope = std::optional<memory_scope>;
  const auto after = [](scope releasing, scope acquiring, lane_group fencer = {0, 1},
                        int flag = 0) {
    return finding([=](observer& to) {
      send(to, {0, 1}, 1, store, payload);
      if (releasing) to.fence(fencer, *releasing);
      send(to, {0, 1}, 2, atomic_add, first);
      next_block(to);
      send(to, {0, 1}, 3, atomic_add, [=](int) { return flag; });
      if (acquiring) to.fence({0, 1}, *acquiring);
      send(to, {0, 1}, 4, load, payload);
    });
  };
  using enum memory_scope;
  CHECK(after(device, device) == clean);
  for (const std::string& found :
       {after(block, device), after({}, device), after(device, block), after(device, {}),
        after(device, device, {1, 1}), after(device, device, {0, 1}, 7)}) {
    check_mentions(found, "data race on data[100]");
  }
}

TEST_CASE("a lock orders a long chain of blocks, and nothing outside it") {
  const auto all = findings([](observer& to) {
    for (int block = 1; block < 1000; ++block) {
      send(to, {0, 1}, 1,
           {memory_operation::atomic_exchange, memory_space::global, memory_order::acquire}, first);
      send(to, {0, 1}, 2, store, payload);
      send(to, {0, 1}, 3, {memory_operation::store, memory_space::global, memory_order::release},
           first);
      send(to, {0, 1}, 4, store, [](int) { return 200; });
      next_block(to, block);
    }
  });
  REQUIRE(all.size() == 1);
  CHECK(all[0].found.line == 4);
}

TEST_CASE("a numbered barrier orders those who arrived before it completed") {
  const auto writing = [](bool before) {
    return finding([=](observer& to) {
      if (before) send(to, warp0, 1, shared_store, own);
      to.arrive(warp0, {3}, memory_order::release);
      if (!before) send(to, warp0, 1, shared_store, own);
      to.complete({3});
      to.arrive(warp0, {3}, memory_order::release);
      to.pass(warp1, 0, {3});
      send(to, warp1, 2, shared_load, [](int thread) { return thread - 32; });
    });
  };
  CHECK(writing(true) == clean);
  check_mentions(writing(false), "data race");
}

TEST_CASE("stores of one value are a warning, and each distinct finding is given once") {
  const auto all = findings([](observer& to) {
    send(to, warp0, 1, store, first, true);
    for (int turn = 0; turn < 3; ++turn) send(to, warp0, 2, store, payload);
    send(to, warp0, 3, shared_load, own);
  });
  REQUIRE(all.size() == 3);
  CHECK(all[0].found.kind == "same-value race");
  CHECK(all[0].weight == severity::warning);
  CHECK(all[1].found.kind == "data race");
  CHECK(all[2].found.kind == "uninitialized read");
}

TEST_CASE("a comment accepts the kinds that it names") {
  CHECK(allows("x = 1;  // cuvette: allow race", "data race"));
  CHECK(allows("x = 1;  //cuvette:allow out-of-bounds, Race: it is benign\r", "same-value race"));
  CHECK(allows("x = 1;  // cuvette: allow uninitialized_read", "uninitialized read"));
  for (const char* line :
       {"allow race", "// cuvette: allow", "// cuvette: allow ace", "// cuvette: allow deadlock"})
    CHECK_FALSE(allows(line, "data race"));
}

TEST_CASE("a swap validates the load of its own thread alone") {
  const auto swapped_by = [](lane_group threads) {
    return finding([=](observer& to) {
      send(to, {1, 1}, 1, atomic_add, first);
      send(to, {0, 1}, 2, load, first);
      send(to, threads, 3,
           {.operation = memory_operation::compare_and_swap, .order = memory_order::relaxed},
           first);
    });
  };
  CHECK(swapped_by({0, 1}) == clean);
  check_mentions(swapped_by({0, 2}), "data race");
}

TEST_CASE("the one lane that strays is named, with its element") {
  const test_kernel code;
  const cuvette::geometry shape{.grid = 2, .block = 64};
  const lane_access access{63, 7, load, 4, buffer + 16384};
  CHECK(std::string(stray_access(code, shape, 0, access, &data_region).what()) ==
        "out-of-bounds read of data[4096], which has 4096 elements of 4 bytes: the read by thread "
        "63 of block 0 at k.ptx:7");
  check_mentions(stray_access(code, shape, 0, access, nullptr).what(), "illegal address");
}

TEST_CASE("shared memory starts unwritten in each block") {
  check_mentions(
      finding([](observer& to) {
        send(to, warp0, 1, shared_store, own);
        next_block(to);
        send(to, warp0, 2, shared_load, own);
      }),
      "uninitialized read of shared tile[0], which nothing wrote: the read by thread 0 of block 1");
}

TEST_CASE("warps may not wait at different barriers, but one may have left") {
  CHECK(finding([](observer& to) {
          to.reach_barrier(warp0, barrier_place{29});
          to.reach_barrier(warp1, barrier_place{32});
        }) ==
        "divergent barrier: thread 0 of block 0 waits at k.ptx:29, but thread 32 of block 0 at "
        "k.ptx:32");
  const auto leaving_from = [](code_site site) {
    return finding([=](observer& to) {
      to.reach_barrier(warp0, barrier_place{5});
      send(to, warp1, site, store, own);
      to.exit(warp1);
      to.release_barrier();
      send(to, warp0, 9, store, own);
    });
  };
  CHECK(leaving_from(2) == clean);
  check_mentions(leaving_from(9), "skipped on its way to k.ptx:9");
}
