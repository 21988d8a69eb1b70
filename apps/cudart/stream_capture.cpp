#include "apps/cudart/stream_capture.hpp"

#include <algorithm>
#include <set>

#include "apps/cudart/failure.hpp"
#include "apps/cudart/handle.hpp"
#include "apps/cudart/per_thread.hpp"

namespace heddle::cudart {

CaptureMode& StreamCaptures::thread_mode() {
  thread_local CaptureMode mode = CaptureMode::global;
  return mode;
}

Stream StreamCaptures::identity(Stream stream) {
  thread_local const auto own = new_handle<Stream>();
  return meant(stream) == kPerThreadStream ? own : meant(stream);
}

StreamCaptures::Position* StreamCaptures::position(Stream stream) {
  const auto found = streams_.find(identity(stream));
  return found == streams_.end() ? nullptr : &found->second;
}

void StreamCaptures::spoil(const Position& position, Error error) {
  sequences_.at(position.sequence).is_spoilt = true;
  throw Failure{error};
}

void StreamCaptures::begin(Stream stream, bool is_blocking, CaptureMode mode, GraphId graph,
                           std::span<const NodeId> after) {
  require(mode >= CaptureMode::global && mode <= CaptureMode::relaxed);
  require(identity(stream) != kLegacyStream, Error::capture_unsupported);
  require(position(stream) == nullptr, Error::illegal_state);
  for (const NodeId node : after) require(graphs_.owner(node) == graph);
  const bool is_new = graph == GraphId{};
  const uint64_t id = next_handle();
  sequences_.emplace(id,
                     Sequence{is_new ? graphs_.create() : graph, identity(stream), mode, is_new});
  streams_[identity(stream)] = {id, {after.begin(), after.end()}, is_blocking};
}

bool StreamCaptures::is_joined(uint64_t id, Stream origin) {
  const std::vector<NodeId> awaited =
      graphs_.graph(sequences_.at(id).graph).ancestry(streams_.at(origin).after);
  const std::set joined(awaited.begin(), awaited.end());
  return std::ranges::all_of(streams_, [&](const auto& stream) {
    return stream.second.sequence != id ||
           std::ranges::all_of(stream.second.after,
                               [&](NodeId node) { return joined.contains(node); });
  });
}

GraphId StreamCaptures::end(Stream stream) {
  const Position* last = position(stream);
  require(last != nullptr, Error::illegal_state);
  const uint64_t id = last->sequence;
  const Sequence ended = sequence(*last);
  if (ended.origin != identity(stream)) spoil(*last, Error::capture_unmatched);
  require(ended.mode == CaptureMode::relaxed || ended.thread == std::this_thread::get_id(),
          Error::capture_wrong_thread);
  const bool is_whole = !ended.is_spoilt && is_joined(id, ended.origin);

  const auto is_in_it = [&](const auto& entry) { return entry.second.sequence == id; };
  std::erase_if(streams_, is_in_it);
  std::erase_if(events_, is_in_it);
  sequences_.erase(id);
  if (is_whole) return ended.graph;
  if (ended.owns_graph) graphs_.destroy(ended.graph);
  throw Failure{ended.is_spoilt ? Error::capture_invalidated : Error::capture_unjoined};
}

bool StreamCaptures::is_filling(GraphId graph) const {
  return std::ranges::any_of(sequences_,
                             [&](const auto& each) { return each.second.graph == graph; });
}

bool StreamCaptures::takes_work(Stream stream) {
  if (identity(stream) == kLegacyStream) {
    for (const auto& [other, at] : streams_) {
      if (at.is_blocking) spoil(at, Error::capture_implicit);
    }
  }
  const Position* at = position(stream);
  if (at == nullptr) return false;
  if (stream == kAwaitedStream) spoil(*at, Error::capture_unsupported);
  require(!sequence(*at).is_spoilt, Error::capture_invalidated);
  return true;
}

void StreamCaptures::add(Stream stream, Work work) {
  Position& at = streams_.at(identity(stream));
  at.after = {graphs_.add(sequence(at).graph, at.after, std::move(work))};
}

void StreamCaptures::record(Event event, Stream stream) {
  events_[event] = streams_.at(identity(stream));
}

bool StreamCaptures::wait(Stream stream, bool is_blocking, Event event) {
  const auto found = events_.find(event);
  if (found == events_.end()) return false;
  const Position& recorded = found->second;
  if (identity(stream) == kLegacyStream) spoil(recorded, Error::capture_implicit);
  Position& at =
      streams_.try_emplace(identity(stream), Position{recorded.sequence, {}, is_blocking})
          .first->second;
  if (at.sequence != recorded.sequence) spoil(at, Error::capture_merge);
  for (const NodeId node : recorded.after) {
    if (std::ranges::count(at.after, node) == 0) at.after.push_back(node);
  }
  return true;
}

/// A capture cannot end without its first stream. What another has captured stays in the graph.
void StreamCaptures::forget(Stream stream) {
  Position* at = position(stream);
  if (at == nullptr) return;
  if (sequence(*at).origin == stream) spoil(*at, Error::capture_unsupported);
  at->is_blocking = false;
}

void StreamCaptures::admit_wait(Stream stream) {
  if (takes_work(stream)) spoil(streams_.at(identity(stream)), Error::capture_unsupported);
}

void StreamCaptures::admit_wait(Event event) {
  if (const auto found = events_.find(event); found != events_.end())
    spoil(found->second, Error::captured_event);
}

void StreamCaptures::admit_wait_for_device() {
  for (auto& [id, each] : sequences_) each.is_spoilt = true;
  require(sequences_.empty(), Error::capture_unsupported);
}

void StreamCaptures::admit_unsafe_call() {
  if (thread_mode() == CaptureMode::relaxed) return;
  for (const auto& [id, each] : sequences_) {
    const bool forbids =
        each.thread == std::this_thread::get_id()
            ? each.mode != CaptureMode::relaxed
            : each.mode == CaptureMode::global && thread_mode() == CaptureMode::global;
    if (forbids) spoil({id, {}}, Error::capture_unsupported);
  }
}

}  // namespace heddle::cudart
