#include "report/exports/sarif_rules.hpp"

#include "report/exports/annotations.hpp"
#include "results/record_findings.hpp"

namespace cuvette::detail::report {

rule_text rule_for(const std::string& kind) {
  using enum results::finding_kind;
  const std::vector<rule_text> rules{
      {to_string(data_race),
       "Two threads use one address, one of them writes, and nothing orders them.",
       "Put a barrier between the accesses, or make them atomic."},
      {to_string(out_of_bounds), "An access lies outside its buffer or array.",
       "Check the index against the size, above all in the last block."},
      {to_string(illegal_address), "An access lies outside all device memory.",
       "Look for a null pointer, a host pointer, or an index that overflowed."},
      {to_string(misaligned_access), "An address is no multiple of the size of its access.",
       "Use vector loads and stores only where the offset is a multiple of their width."},
      {to_string(uninitialized_read), "A thread reads memory that nothing wrote.",
       "Write all that is read, halos and tails too, and then wait at a barrier."},
      {to_string(divergent_barrier), "Only some of the threads that a barrier waits for reach it.",
       "Move the barrier out of the branch or loop in which the threads differ."},
      {to_string(divergent_warp), "A warp function waits for lanes that wait elsewhere.",
       "Call it from all lanes of its mask, or narrow the mask."},
      {to_string(wrong_warp_mask), "A lane calls a warp function with a mask that leaves it out.",
       "Put the lane into the mask, or keep it from the call."},
      {to_string(stream_race), "Work on two streams uses one address, and nothing orders it.",
       "Queue both on one stream, or make one wait for an event of the other."},
      {to_string(host_race), "The host uses memory that queued work may still be using.",
       "Synchronize with the stream first."},
      {to_string(host_access), "The host reads or writes through a pointer to device memory.",
       "Copy the data to the host, or allocate managed memory."},
      {to_string(absent_lane), "A value is used that a shuffle took from a lane that took no part.",
       "Keep whole warps alive up to the shuffle, or drop the values of lanes that are missing."},
      {to_string(deadlock), "Threads wait for something that no other thread can do.",
       "The message says who waits where. Blocks may wait for each other only if all are "
       "resident."},
      {to_string(missing_proxy_fence),
       "A bulk copy or a wgmma uses memory that ordinary stores wrote, with no proxy fence "
       "between.",
       "Let the writers run fence.proxy.async after their stores, and before the barrier."},
      {to_string(mbarrier_misuse), "The arrivals, bytes or waits of an mbarrier do not add up.",
       "Hold its counts against those who arrive and what is copied, in each phase."},
      {to_string(accumulator_in_flight), "A register is used while a wgmma may be writing it.",
       "Fence before a wgmma, and commit and wait for its group before its results are used."},
      {to_string(block_not_running),
       "Shared memory is used when its block may not have started, or may have exited.",
       "Synchronize the cluster before its first remote access, and after its last."},
      {to_string(bad_tensor_map), "A tensor copy has no valid map, or does not fit its map.",
       "Check the result of cuTensorMapEncodeTiled, and pass the map as const __grid_constant__."},
      {to_string(failed_assertion), "An assert failed.",
       "Run the case that the message names, with the same seed."},
      {to_string(wrong_result),
       "A variant's results differ from what is expected, or it damages other data.",
       "Run the case that the message names, with the same seed. 'cuvette check' looks for "
       "causes."},
      {to_string(launch_error), "A launch or an allocation is beyond a limit of the device.",
       "Stay within the limit that the message names, or rule the case out with feasible()."},
      {to_string(crash), "A kernel or a hook crashed, trapped or threw.",
       "'cuvette check --backend ptx' finds the line of a stray access."},
      {to_string(timeout), "A launch or a hook did not end in time.",
       "Look for an endless loop or wait. Raise --timeout if it is only slow."},
      {to_string(compile_error), "An experiment's file does not compile.",
       "The job's log has the compiler's whole output."},
      {regression_kind, "A case is slower than in the run that it was held against.",
       "Undo the cause, or record a new run for --against. --threshold sets what is tolerated."},
      {warning_kind, "Cuvette has a doubt about a case.", "It fails the run only under --strict."}};
  const auto found = std::ranges::find(rules, kind, &rule_text::kind);
  return found != rules.end()
             ? *found
             : rule_text{kind, "Cuvette found a fault.", "The message tells more."};
}

}  // namespace cuvette::detail::report
