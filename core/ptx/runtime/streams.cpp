#include "ptx/runtime/streams.hpp"

#include <algorithm>
#include <chrono>

struct CUevent_st {  // NOLINT(readability-identifier-naming)
  bool has_time;
  std::optional<std::chrono::steady_clock::time_point> recorded{};
  cuvette::detail::ptx::stream_clock after{};
  CUgraph_st* capture = nullptr;
  std::vector<CUgraphNode_st*> frontier{};
};

namespace cuvette::detail::ptx {
namespace {

handles<CUstream_st>& all_streams() { return lasting<handles<CUstream_st>>(); }
handles<CUevent_st>& all_events() { return lasting<handles<CUevent_st>>(); }

void record(CUevent_st& event, work_queue& queue) {
  event = {event.has_time, std::chrono::steady_clock::now(), timeline::instance().mark(queue)};
}

}  // namespace

CUstream_st& add_stream(bool blocks) {
  return all_streams().add({timeline::instance().new_queue(blocks)});
}

CUstream_st& find_stream(cudaStream_t handle) {
  if (handle == cudaStreamPerThread) {
    thread_local CUstream_st& own = add_stream(true);
    return own;
  }
  if (handle != nullptr && handle != cudaStreamLegacy) return all_streams()[handle];
  static CUstream_st& legacy =
      all_streams().add({{&timeline::instance().default_queue, [](work_queue*) {}}});
  return legacy;
}

operation host_call(std::function<void()> call) {
  return {"the host function", [call = std::move(call)](const operation&, footprint*) { call(); }};
}

void run_on(work_queue& queue, const operation& what, cudaGraphNodeType type) {
  timeline& order = timeline::instance();
  // A host function may tell any thread that the stream has got so far.
  if (type == cudaGraphNodeTypeHost) order.wait_for(order.mark(queue));
  if (what.ordering) what.ordering(queue);
  if (what.work) order.run(queue, what);
}

void submit(cudaStream_t stream, operation what, cudaGraphNodeType type) {
  CUstream_st& on = find_stream(stream);
  if (on.capture == nullptr) {
    run_on(*on.queue, what, type);
  } else {
    on.frontier = {on.capture->add({type, std::move(what), on.frontier})};
  }
}

void wait_for(cudaStream_t stream) {
  const CUstream_st& on = find_stream(stream);
  demand(on.capture == nullptr, cudaErrorStreamCaptureUnsupported);
  timeline::instance().wait_for(timeline::instance().mark(*on.queue));
}

}  // namespace cuvette::detail::ptx

using namespace cuvette::detail::ptx;

extern "C" {

cudaError_t cudaDeviceSynchronize() {
  const std::scoped_lock locked(runtime_lock());
  timeline::instance().wait_for_all();  // what a kernel printed before its fault comes out too
  return api([] {});
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return api([&] {
    out(stream) = &add_stream((flags & cudaStreamNonBlocking) == 0);
    (*stream)->priority = std::clamp(priority, -5, 0);
  });
}
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, 0);
}
cudaError_t cudaStreamCreate(cudaStream_t* stream) { return cudaStreamCreateWithFlags(stream, 0); }
cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return api([&] { all_streams().erase(stream); });
}
cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return api([&] { wait_for(stream); });
}

// All is done at once, and a program that is told so may count on it.
cudaError_t cudaStreamQuery(cudaStream_t stream) { return cudaStreamSynchronize(stream); }

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least != nullptr) *least = 0;
  if (greatest != nullptr) *greatest = -5;
  return api([] {});
}
cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return api([&] { out(priority) = find_stream(stream).priority; });
}
cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return api([&] {
    out(flags) = find_stream(stream).queue->blocks ? cudaStreamDefault : cudaStreamNonBlocking;
  });
}
cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  return api([&] { out(id) = find_stream(stream).queue->number + 1; });
}
cudaError_t cudaStreamGetDevice(cudaStream_t, int* device) { return cudaGetDevice(device); }
cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID,
                                   const cudaStreamAttrValue*) {
  return api([&] { find_stream(stream); });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t call, void* data) {
  return api([&] { submit(stream, host_call([=] { call(data); }), cudaGraphNodeTypeHost); });
}
cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t call, void* data,
                                  unsigned) {
  return api([&] {
    submit(stream, host_call([=] { call(stream, cudaSuccess, data); }), cudaGraphNodeTypeHost);
  });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return api([&] { out(event) = &all_events().add({(flags & cudaEventDisableTiming) == 0}); });
}
cudaError_t cudaEventCreate(cudaEvent_t* event) { return cudaEventCreateWithFlags(event, 0); }
cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return api([&] { all_events().erase(event); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return api([&] {
    const CUstream_st& on = find_stream(stream);
    CUevent_st& mark = all_events()[event];
    record(mark, *on.queue);
    mark.capture = on.capture;
    mark.frontier = on.frontier;
  });
}
cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  if ((flags & cudaEventRecordExternal) == 0) return cudaEventRecord(event, stream);
  const auto ordering = [event](work_queue& queue) { record(all_events()[event], queue); };
  return api([&] { submit(stream, {{}, {}, ordering}, cudaGraphNodeTypeEventRecord); });
}
cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return api([&] { timeline::instance().wait_for(all_events()[event].after); });
}
cudaError_t cudaEventQuery(cudaEvent_t event) { return cudaEventSynchronize(event); }

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return api([&] {
    const auto time_of = [](const CUevent_st& each) {
      demand(each.has_time && each.recorded, cudaErrorInvalidResourceHandle);
      return *each.recorded;
    };
    out(milliseconds) = std::chrono::duration<float, std::milli>(time_of(all_events()[end]) -
                                                                 time_of(all_events()[start]))
                            .count();
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  const auto ordering = [event](work_queue& queue) {
    timeline::instance().wait_in(queue, all_events()[event].after);
  };
  return api([&] {
    CUstream_st& on = find_stream(stream);
    const CUevent_st& mark = all_events()[event];
    if ((flags & cudaEventWaitExternal) != 0) {
      submit(stream, {{}, {}, ordering}, cudaGraphNodeTypeWaitEvent);
      return;
    }
    if (mark.capture == nullptr) {
      ordering(*on.queue);
      return;
    }
    on.capture = mark.capture;
    on.frontier.insert(on.frontier.end(), mark.frontier.begin(), mark.frontier.end());
  });
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode) {
  return api([&] {
    CUstream_st& on = find_stream(stream);
    demand(on.queue->number != 0, cudaErrorStreamCaptureUnsupported);
    demand(on.capture == nullptr, cudaErrorIllegalState);
    on.capture = &lasting<handles<CUgraph_st>>().add({});
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return api([&] {
    out(graph) = find_stream(stream).capture;
    demand(*graph != nullptr, cudaErrorIllegalState);
    for (const auto& [handle, each] : all_streams()) {
      if (each->capture == *graph) *each = {each->queue, each->priority};
    }
    for (const auto& [handle, each] : all_events()) {
      if (each->capture == *graph) *each = {each->has_time};
    }
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* state) {
  return api([&] {
    out(state) = find_stream(stream).capture != nullptr ? cudaStreamCaptureStatusActive
                                                        : cudaStreamCaptureStatusNone;
  });
}
cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode*) {
  return api([] {});
}
}
