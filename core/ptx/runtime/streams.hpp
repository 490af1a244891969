#pragma once

#include "ptx/runtime/timeline.hpp"

// NOLINTBEGIN(readability-identifier-naming): CUDA's handles point to these
struct CUgraphNode_st {
  cudaGraphNodeType type;
  cuvette::detail::ptx::operation what;
  std::vector<CUgraphNode_st*> after{};
};

struct CUgraph_st {
  std::vector<std::unique_ptr<CUgraphNode_st>> nodes;

  CUgraphNode_st* add(CUgraphNode_st made) {
    return nodes.emplace_back(std::make_unique<CUgraphNode_st>(std::move(made))).get();
  }
};

struct CUstream_st {
  std::shared_ptr<cuvette::detail::ptx::work_queue> queue;
  int priority = 0;
  CUgraph_st* capture = nullptr;
  std::vector<CUgraphNode_st*> frontier{};  ///< what the next captured node comes after
};
// NOLINTEND(readability-identifier-naming)

namespace cuvette::detail::ptx {

CUstream_st& add_stream(bool blocks);
CUstream_st& find_stream(cudaStream_t handle);

/// Runs an operation, or adds it to the graph that its stream captures.
void submit(cudaStream_t stream, operation what, cudaGraphNodeType type);

/// The host waits for a stream.
void wait_for(cudaStream_t stream);

/// A call of the host's in a stream.
operation host_call(std::function<void()> call);

/// The same for an operation of a graph, on whichever queue it is given.
void run_on(work_queue& queue, const operation& what, cudaGraphNodeType type);

}  // namespace cuvette::detail::ptx
