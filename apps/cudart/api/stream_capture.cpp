// Capturing a stream's work into a graph.
#include <algorithm>
#include <utility>

#include "apps/cudart/runtime.hpp"

namespace heddle::cudart {
namespace {

enum class CaptureStatus : int { none, active, invalidated };

}  // namespace

CUDA_API Error cudaStreamBeginCaptureToGraph(Stream stream, GraphId graph, const NodeId* after,
                                             const EdgeData* /*edges*/, size_t count,
                                             CaptureMode mode) {
  return call([&](Runtime& runtime) {
    Resources& resources = runtime.resources();
    if (graph != GraphId{}) resources.graphs.graph(graph);
    resources.captures.begin(stream, runtime.stream(stream).is_blocking(), mode, graph,
                             array_at(after, count));
  });
}

CUDA_API Error cudaStreamBeginCapture(Stream stream, CaptureMode mode) {
  return cudaStreamBeginCaptureToGraph(stream, {}, nullptr, nullptr, 0, mode);
}

CUDA_API Error cudaStreamEndCapture(Stream stream, GraphId* graph) {
  return call([&](Runtime& runtime) {
    runtime.stream(stream);
    offer(graph, GraphId{});
    offer(graph, runtime.resources().captures.end(stream));
  });
}

CUDA_API Error cudaStreamGetCaptureInfo(Stream stream, CaptureStatus* status, uint64_t* id,
                                        GraphId* graph, const NodeId** after,
                                        const EdgeData** edges, size_t* count) {
  return call([&](Runtime& runtime) {
    runtime.stream(stream);
    StreamCaptures& captures = runtime.resources().captures;
    const StreamCaptures::Position* position = captures.position(stream);
    if (position == nullptr) return put(status, CaptureStatus::none);
    const StreamCaptures::Sequence& sequence = captures.sequence(*position);
    put(status, sequence.is_spoilt ? CaptureStatus::invalidated : CaptureStatus::active);
    offer(id, position->sequence);
    offer(graph, sequence.graph);
    offer(after, position->after.data());
    offer(edges, nullptr);
    offer(count, position->after.size());
  });
}

CUDA_API Error cudaStreamIsCapturing(Stream stream, CaptureStatus* status) {
  return cudaStreamGetCaptureInfo(stream, status, nullptr, nullptr, nullptr, nullptr, nullptr);
}

CUDA_API Error cudaStreamUpdateCaptureDependencies(Stream stream, const NodeId* nodes,
                                                   const EdgeData* /*edges*/, size_t count,
                                                   unsigned replaces) {
  return call([&](Runtime& runtime) {
    require(runtime.is_captured(stream), Error::illegal_state);
    require(replaces <= 1);
    Resources& resources = runtime.resources();
    StreamCaptures::Position& position = *resources.captures.position(stream);
    std::vector<NodeId> after = replaces != 0 ? std::vector<NodeId>() : position.after;
    for (const NodeId node : array_at(nodes, count)) {
      require(resources.graphs.owner(node) == resources.captures.sequence(position).graph);
      if (std::ranges::count(after, node) == 0) after.push_back(node);
    }
    position.after = std::move(after);
  });
}

CUDA_API Error cudaThreadExchangeStreamCaptureMode(CaptureMode* mode) {
  return call([&](Runtime& /*runtime*/) {
    require(mode != nullptr && *mode >= CaptureMode::global && *mode <= CaptureMode::relaxed);
    std::swap(*mode, StreamCaptures::thread_mode());
  });
}

}  // namespace heddle::cudart
