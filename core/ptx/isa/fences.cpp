#include "ptx/isa/accesses.hpp"
#include "ptx/isa/opcodes.hpp"
#include "ptx/machine/grid.hpp"

namespace cuvette::detail::ptx {
namespace {

void run_fence(context& c, const instruction& in) {
  c.launch.notify([&](simt::observer& watcher) {
    watcher.fence({c.own_warp.index, c.mask}, c.launch.scope_for(in.form.scope));
  });
  if (footprint* touched = c.launch.options.touched; touched != nullptr && in.mode != 0)
    touched->signals_host = true;
}

void run_proxy_fence(context& c, const instruction& in) {
  c.launch.notify([&](simt::observer& watcher) {
    watcher.proxy_fence({c.own_warp.index, c.mask}, c.call.site_of(in), in.form.space);
  });
}

// The proxies of aliases and of tensor maps are not told apart from the generic one.
void decode_proxy_fence(builder& b) {
  const bool is_shared_only = b.opcode().find("shared::") != std::string_view::npos;
  const bool is_global_only = b.has("global");
  const bool is_asynchronous = b.has("async") || b.has("async::generic");
  b.ignore_rest();
  if (!is_asynchronous) return;
  if (!is_shared_only) b.emit(run_proxy_fence).form.space = simt::memory_space::global;
  if (!is_global_only) b.emit(run_proxy_fence).form.space = simt::memory_space::shared;
}

void decode_fence(builder& b) {
  if (b.take("proxy")) {
    decode_proxy_fence(b);
    return;
  }
  // One that is restricted to some accesses counts for all.
  b.take("mbarrier_init");
  b.drop_starting("sync_restrict::");
  const bool of_system = b.has("sys");
  b.drop({"sc", "gl"});
  const simt::access_form form =
      take_form(b, simt::memory_operation::load, simt::memory_order::relaxed);
  instruction& made = b.emit(run_fence);
  made.form = form;
  made.mode = of_system ? 1 : 0;
}

}  // namespace

void add_fence_opcodes(opcode_table& table) { table["fence"] = table["membar"] = decode_fence; }

}  // namespace cuvette::detail::ptx
