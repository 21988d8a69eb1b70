// Streams whose work goes into a graph instead of being done, and the rules that keep other work
// from depending on it. A call that breaks one spoils the capture.
#pragma once

#include <map>
#include <thread>
#include <vector>

#include "apps/cudart/graph.hpp"

namespace heddle::cudart {

class StreamCaptures {
 public:
  struct Sequence {
    GraphId graph;
    Stream origin;
    CaptureMode mode;
    bool owns_graph;
    std::thread::id thread = std::this_thread::get_id();
    bool is_spoilt = false;
  };

  /// Where a stream or an event stands in a capture.
  struct Position {
    uint64_t sequence = 0;
    std::vector<NodeId> after;
    bool is_blocking = false;  ///< The legacy stream would wait for it.
  };

  explicit StreamCaptures(Graphs& graphs) : graphs_(graphs) {}

  /// The calling thread's own mode, which decides whose captures forbid it unsafe calls.
  static CaptureMode& thread_mode();

  /// Into a new graph if `graph` is null.
  void begin(Stream stream, bool is_blocking, CaptureMode mode, GraphId graph,
             std::span<const NodeId> after);
  GraphId end(Stream stream);

  /// Null if the stream is not being captured.
  Position* position(Stream stream);
  const Sequence& sequence(const Position& position) const {
    return sequences_.at(position.sequence);
  }

  bool is_filling(GraphId graph) const;

  /// Whether the stream's next work is captured. Refuses a stream that cannot be given any.
  bool takes_work(Stream stream);
  void add(Stream stream, Work work);
  void record(Event event, Stream stream);
  /// Joins the stream to the event's capture. False if the event has none.
  bool wait(Stream stream, bool is_blocking, Event event);
  void forget(Event event) { events_.erase(event); }
  void forget(Stream stream);

  // These refuse a call that a capture forbids.
  void admit_wait(Stream stream);
  void admit_wait(Event event);
  void admit_wait_for_device();
  void admit_unsafe_call();
  [[noreturn]] void spoil(const Position& position, Error error);

 private:
  /// The same for all of a stream's names.
  static Stream identity(Stream stream);
  bool is_joined(uint64_t id, Stream origin);

  Graphs& graphs_;
  std::map<uint64_t, Sequence> sequences_;
  std::map<Stream, Position> streams_;
  std::map<Event, Position> events_;
};

}  // namespace heddle::cudart
