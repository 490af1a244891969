#include <algorithm>

#include "ptx/runtime/copies.hpp"
#include "ptx/runtime/launch.hpp"
#include "ptx/runtime/streams.hpp"

/// A graph's nodes in an order in which they can run. Chains of them share a queue, so that those
/// which no edge orders can be seen to race.
struct CUgraphExec_st {  // NOLINT(readability-identifier-naming)
  struct step {
    const CUgraphNode_st* origin;
    cudaGraphNodeType type;
    cuvette::detail::ptx::operation what;
    std::vector<std::size_t> after;
    std::shared_ptr<cuvette::detail::ptx::work_queue> queue;
  };
  std::vector<step> steps;
  cuvette::detail::ptx::stream_clock end;  ///< of its latest launch, which the next comes after
};

namespace cuvette::detail::ptx {
namespace {

handles<CUgraph_st>& all_graphs() { return lasting<handles<CUgraph_st>>(); }
handles<CUgraphExec_st>& all_instances() { return lasting<handles<CUgraphExec_st>>(); }

CUgraphExec_st instantiate(const CUgraph_st& graph) {
  CUgraphExec_st made;
  std::map<const CUgraphNode_st*, std::size_t> placed;
  std::set<std::size_t> continued;
  while (placed.size() < graph.nodes.size()) {
    const std::size_t before = placed.size();
    for (const auto& node : graph.nodes) {
      if (placed.contains(node.get()) ||
          !std::ranges::all_of(node->after, [&](auto* each) { return placed.contains(each); }))
        continue;
      CUgraphExec_st::step next{node.get(), node->type, node->what, {}, nullptr};
      for (const CUgraphNode_st* each : node->after) {
        next.after.push_back(placed.at(each));
        if (!next.queue && continued.insert(next.after.back()).second)
          next.queue = made.steps[next.after.back()].queue;
      }
      if (!next.queue) next.queue = timeline::instance().new_queue(false);
      placed[node.get()] = made.steps.size();
      made.steps.push_back(std::move(next));
    }
    demand(placed.size() > before);  // or it has a cycle
  }
  return made;
}

void launch_graph(CUgraphExec_st& graph, work_queue& on) {
  timeline& order = timeline::instance();
  order.wait_in(on, graph.end);
  const stream_clock start = order.mark(on);
  std::vector<stream_clock> ends;
  for (const CUgraphExec_st::step& each : graph.steps) {
    order.join(each.queue->clock, start);
    for (const std::size_t earlier : each.after) order.join(each.queue->clock, ends[earlier]);
    run_on(*each.queue, each.what, each.type);
    order.wait_in(on, ends.emplace_back(each.queue->clock));
  }
  graph.end = on.clock;
}

template <class Make>
cudaError_t add_node(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                     std::size_t count, cudaGraphNodeType type, const Make& make) {
  return api([&] { out(node) = all_graphs()[graph].add({type, make(), {after, after + count}}); });
}

operation kernel_node(const cudaKernelNodeParams* how) {
  demand(how != nullptr);
  return checked_launch(how->func, how->gridDim, how->blockDim, how->kernelParams,
                        how->sharedMemBytes);
}

}  // namespace
}  // namespace cuvette::detail::ptx

using namespace cuvette::detail::ptx;

extern "C" {

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned) {
  return api([&] { out(graph) = &all_graphs().add({}); });
}
cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return api([&] { all_graphs().erase(graph); });
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t original) {
  return api([&] {
    CUgraph_st made;
    std::map<const CUgraphNode_st*, CUgraphNode_st*> twins;
    for (const auto& each : all_graphs()[original].nodes) twins[each.get()] = made.add(*each);
    for (const auto& each : made.nodes) {
      for (CUgraphNode_st*& earlier : each->after) earlier = twins[earlier];
    }
    out(clone) = &all_graphs().add(std::move(made));
  });
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                  const cudaGraphNode_t* after, size_t count) {
  return add_node(node, graph, after, count, cudaGraphNodeTypeEmpty, [] { return operation{}; });
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, size_t count,
                                   const cudaKernelNodeParams* how) {
  return add_node(node, graph, after, count, cudaGraphNodeTypeKernel,
                  [&] { return kernel_node(how); });
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, size_t count,
                                   const cudaMemcpy3DParms* how) {
  return add_node(node, graph, after, count, cudaGraphNodeTypeMemcpy,
                  [&] { return copy_of(out(how)).checked(); });
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph,
                                     const cudaGraphNode_t* after, size_t count, void* to,
                                     const void* from, size_t bytes, cudaMemcpyKind kind) {
  return add_node(node, graph, after, count, cudaGraphNodeTypeMemcpy, [&] {
    return copy_request{{address_of(to)}, {address_of(from)}, {bytes, 1, 1}, kind}.checked();
  });
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, size_t count,
                                   const cudaMemsetParams* how) {
  return add_node(node, graph, after, count, cudaGraphNodeTypeMemset, [&] {
    const cudaMemsetParams& p = out(how);
    return checked_fill({address_of(p.dst), p.pitch}, {p.width * p.elementSize, p.height, 1},
                        p.value, p.elementSize);
  });
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                 const cudaGraphNode_t* after, size_t count,
                                 const cudaHostNodeParams* how) {
  return add_node(node, graph, after, count, cudaGraphNodeTypeHost,
                  [&] { return host_call([p = out(how)] { p.fn(p.userData); }); });
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t, const cudaGraphNode_t* from,
                                     const cudaGraphNode_t* to,
#if CUDART_VERSION >= 13000
                                     const cudaGraphEdgeData*,
#endif
                                     size_t count) {
  return api([&] {
    for (std::size_t i = 0; i < count; ++i) out(to[i]).after.push_back(from[i]);
  });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return api([&] {
    const auto& all = all_graphs()[graph].nodes;
    out(count) = nodes != nullptr ? std::min(out(count), all.size()) : all.size();
    for (std::size_t i = 0; nodes != nullptr && i < *count; ++i) nodes[i] = all[i].get();
  });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  return api([&] { out(type) = out(node).type; });
}
cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* how) {
  return api([&] { out(node).what = kernel_node(how); });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* instance, cudaGraph_t graph, unsigned long long) {
  return api([&] { out(instance) = &all_instances().add(instantiate(all_graphs()[graph])); });
}
cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* instance, cudaGraph_t graph,
                                          unsigned long long flags) {
  return cudaGraphInstantiate(instance, graph, flags);
}
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t instance) {
  return api([&] { all_instances().erase(instance); });
}
cudaError_t cudaGraphUpload(cudaGraphExec_t instance, cudaStream_t) {
  return api([&] { all_instances()[instance]; });
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t instance, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* how) {
  return api([&] {
    auto& steps = all_instances()[instance].steps;
    const auto found = std::ranges::find(steps, node, &CUgraphExec_st::step::origin);
    demand(found != steps.end());
    found->what = kernel_node(how);
  });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t instance, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* result) {
  return api([&] {
    CUgraphExec_st next = instantiate(all_graphs()[graph]);
    auto& steps = all_instances()[instance].steps;
    const bool alike = std::ranges::equal(
        steps, next.steps, [](auto& a, auto& b) { return a.type == b.type && a.after == b.after; });
    out(result) = {alike ? cudaGraphExecUpdateSuccess : cudaGraphExecUpdateErrorTopologyChanged,
                   nullptr, nullptr};
    demand(alike, cudaErrorGraphExecUpdateFailure);
    for (std::size_t i = 0; i < steps.size(); ++i) steps[i].what = next.steps[i].what;
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t instance, cudaStream_t stream) {
  return api([&] {
    const CUstream_st& on = find_stream(stream);
    demand(on.capture == nullptr, cudaErrorStreamCaptureUnsupported);
    launch_graph(all_instances()[instance], *on.queue);
  });
}
}
