// The barrier of a cluster, and the addresses of its blocks.

#include "base/text.hpp"
#include "ptx/code/addresses.hpp"
#include "ptx/isa/opcodes.hpp"
#include "ptx/machine/access.hpp"

namespace cuvette::detail::ptx {
namespace {

const char* lacks_cluster(const context& c, const instruction& /*in*/) {
  if ((c.mask & ~c.own_warp.arrived_in_cluster) != 0)
    return "the cluster's barrier, at which it has not arrived itself";
  return (c.mask & c.own_warp.held_by_cluster) != 0 ? "the rest of its cluster to arrive" : nullptr;
}

void pass_cluster_barrier(context& c, const instruction& in) {
  c.own_warp.arrived_in_cluster &= ~c.mask;
  c.launch.notify([&](simt::observer& watcher) {
    watcher.pass({c.own_warp.index, c.mask}, c.call.site_of(in), c.own_block.peers->barrier());
  });
}

// An address of a rank that there is not is a fault only when it is used.
void decode_mapa(builder& b) {
  b.take_space();
  with_word(b.take_type(), [&]<class T>(T) {
    b.define([](T address, u32 rank) {
      return static_cast<T>(address + (T{rank} << rank_shift) -
                            (T{rank_of(address)} << rank_shift));
    });
  });
}

void decode_getctarank(builder& b) {
  b.take_space();
  with_word(b.take_type(),
            [&]<class T>(T) { b.define([](T address) { return rank_of(address); }); });
}

}  // namespace

void decode_cluster_barrier(builder& b) {
  b.drop({"aligned", "release", "acquire"});
  if (b.take("wait")) {
    instruction& made = b.emit(pass_cluster_barrier);
    made.next = flow::await;
    made.awaited = lacks_cluster;
    return;
  }
  require(b.take("arrive"));
  b.emit([](context& c, const instruction& in) {
     c.launch.arrive_in_cluster(c, in.form.order);
   }).form.order = b.take("relaxed") ? simt::memory_order::relaxed : simt::memory_order::release;
}

void add_cluster_opcodes(opcode_table& table) {
  table["mapa"] = decode_mapa;
  table["getctarank"] = decode_getctarank;
}

}  // namespace cuvette::detail::ptx
