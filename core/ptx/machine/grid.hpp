#pragma once

#include <set>

#include "ptx/machine/memory.hpp"
#include "ptx/machine/state.hpp"
#include "simt/kernel.hpp"

namespace cuvette::detail::ptx {

/// A program as the checker and the tracer know it.
class launched_kernel final : public simt::kernel {
 public:
  /// `launch_line` stands in where a kernel has no line of the user's.
  launched_kernel(program& its, const backend::kernel_resources& needs,
                  function_ref<simt::source_place()> launch_line)
      : code(its), needs_(needs), launch_line_(launch_line) {}

  simt::source_place source_line(simt::code_site site) const override;
  bool comes_after(simt::code_site site, simt::code_site other) const override {
    return code.comes_after(site, other);
  }
  backend::kernel_resources resources() const override { return needs_; }

  program& code;

 private:
  backend::kernel_resources needs_;
  function_ref<simt::source_place()> launch_line_;
};

/// The 32-bit index that came closest to its limit, or furthest beyond.
struct largest_index {
  double size = 0;
  double share = 0;  ///< of the limit
  simt::code_site site = 0;
};

struct launch_options {
  function_ref<std::optional<std::int64_t>()> next_cluster;
  extent cluster{};  ///< in blocks
  bool has_explicit_clusters = false;
  function_ref<const function*(u64 address)> function_at{};
  std::int64_t most_resident = 1;  ///< in blocks
  int multiprocessors = 1;
  u64 workspace = 0;  ///< of a cooperative launch
  simt::observer* watcher = nullptr;
  bool checks = false;  ///< the watcher is the checker
  bool traces = false;  ///< it is the tracer, which hears of all and needs no matrix products
  std::span<const u32>
      ranks{};  ///< by which lanes in the kernel itself take turns, if not by place
  footprint* touched = nullptr;
  std::string* printed = nullptr;
  largest_index* index = nullptr;

  /// A trial leaves no trace, and ends after `budget` warp instructions.
  undo_log* undo = nullptr;
  u64 budget = UINT64_MAX;
};

/// Ends a trial early, at something that cannot be undone.
struct trial_over {};

/// Runs one launch, a warp at a time and in a fixed order. A cluster, which is usually one block,
/// runs until it ends or waits for another; only then does a further one become resident.
class grid {
 public:
  grid(const launched_kernel& its, const geometry& sides, const launch_options& how);

  grid(const grid&) = delete;
  grid& operator=(const grid&) = delete;
  ~grid();

  /// Runs until all blocks have ended, or the budget is spent. Throws `fault` or `trap` for what
  /// would end the launch on a GPU too, and `unsupported`. Other findings go to the log.
  void run();
  u64 steps() const { return steps_; }

  // The rest is for instructions.

  const launched_kernel& kernel;
  const geometry& shape;
  const launch_options& options;
  device_memory& memory = device_memory::instance();
  u64 changes = 0;                 ///< of memory that other threads can see
  u64 clock = 0;                   ///< in nanoseconds, of which it counts one a cycle
  std::vector<u32> scratch;        ///< for one instruction
  std::vector<allocation*> freed;  ///< by its threads, but kept for the checker until it ends

  struct shared_array {
    simt::region where;
    std::size_t offset;  ///< in a block's bytes
  };
  std::vector<shared_array> shared;
  std::vector<std::array<row, 3>> thread_indices;  ///< by warp

  /// Whether a site's finding is new, and so worth putting into words.
  bool is_first_finding(simt::code_site site) { return reported_.insert(site).second; }
  std::string name_thread(const block& in, const warp& of, int lane) const;

  bool has_clusters() const { return options.cluster.count() > 1; }
  simt::memory_scope scope_for(simt::memory_scope given) const {
    using enum simt::memory_scope;
    return given != cluster ? given : has_clusters() ? device : block;
  }
  void arrive_in_cluster(const context& c, simt::memory_order order);

  template <class Event>
  void notify(const Event& event) const {
    if (options.watcher != nullptr) event(*options.watcher);
  }

 private:
  enum class turn : u8 { finished, unfinished, stuck };

  // Blocks.
  std::unique_ptr<cluster> start_cluster(std::int64_t number);
  void start_block(block& made);
  turn run_cluster(cluster& current);
  turn run_block(block& current);
  void switch_to(const block& next);
  void end_cluster(cluster& old);
  void settle_cluster_barrier(cluster& all);
  [[noreturn]] void report_deadlock(const std::vector<const block*>& stuck,
                                    bool more_to_start) const;

  // Warps.
  bool run_warp(block& owner, warp& current);
  void run_group(block& owner, warp& current, std::size_t which, const instruction* join);
  void steer(context& c, group& lanes, const instruction& in);
  void jump(warp& current, group& lanes, u32 target);
  void call(context& c, group& lanes, const instruction& in);
  void leave(context& c, group& lanes);
  frame* new_frame(call_path& path, frame* caller, u32 call, unsigned lanes);
  void drop_lanes(frame* call, unsigned lanes);
  context context_of(block& owner, warp& current, const group& lanes);

  // Waiting.
  void await(context& c, group& lanes, const instruction& in);
  void meet(context& c, group& lanes, const instruction& in);
  void settle_meetings(block& owner, warp& current);
  void reach_barrier(context& c, group& lanes, const instruction& in);
  void settle_arrivals(block& owner, warp& current);
  void settle_barrier(block& owner, int number);
  void resume(block& owner, warp& current, group& lanes);

  std::vector<std::unique_ptr<frame>> frames_;
  std::vector<frame*> free_frames_;
  std::vector<std::unique_ptr<cluster>> free_clusters_;
  std::int64_t running_ = -1;  // the block that events belong to
  std::set<simt::code_site> reported_;
  std::size_t shared_bytes_ = 0;
  u64 steps_ = 0;
};

/// "lacks 1 of the 2 arrivals …": what keeps the current phase of an mbarrier from completing.
std::string describe_phase(const simt::kernel& code, const mbarrier_history& barrier);

/// Reports bytes that were copied, and that no phase counted on.
void report_stray_bytes(grid& launch, const block& ended);

/// Follows the results of unfinished products through an instruction that is about to run, and
/// reports one that it uses.
void follow_products(const context& c, const instruction& in);

/// Follows values that absent lanes gave through an instruction that is about to run, and reports
/// one that reaches memory.
void follow_undefined(const context& c, const instruction& in);

/// Both of these, as far as the warp needs them.
inline void follow_values(const context& c, const instruction& in) {
  if (c.own_warp.absent) follow_undefined(c, in);
  if (c.own_warp.products.is_busy() || in.role == value_role::accumulates) follow_products(c, in);
}

/// The lanes of a register that hold such a value.
unsigned undefined_lanes(const frame& call, slot which);
void set_undefined(const context& c, slot which, unsigned lanes);

}  // namespace cuvette::detail::ptx
