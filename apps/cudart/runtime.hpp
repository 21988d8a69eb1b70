// The state of the CUDA runtime in one process, and the wrapper around each of its calls.
//
// Calls are made under one lock. They add tasks to the device's queue, and the Pacer says when
// those are done.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "apps/cudart/capture.hpp"
#include "apps/cudart/device_code.hpp"
#include "apps/cudart/executable.hpp"
#include "apps/cudart/handle.hpp"
#include "apps/cudart/pacer.hpp"
#include "apps/cudart/pool.hpp"
#include "apps/cudart/reporter.hpp"
#include "apps/cudart/shared/exec_options.hpp"
#include "apps/cudart/stream_capture.hpp"
#include "apps/cudart/streams.hpp"
#include "apps/cudart/textures.hpp"
#include "runtime/session/session.hpp"

namespace heddle::cudart {

/// Memory that the program allocated or registered.
struct Buffer {
  GlobalMemory::Kind kind;
  uint64_t bytes;
  unsigned flags;
  PoolId pool{};
};

/// Its latest record.
struct EventState {
  bool has_timing = true;
  Ticket task{};
  std::shared_ptr<Cycle> time = {};  ///< Null if it has none. The task sets it.
};

struct Instantiation {
  Executable executable;
  uint64_t flags;
  Ticket last_launch{};  ///< The next follows it, whatever its stream.
};

/// What cudaDeviceReset destroys.
struct Resources {
  std::map<Address, Buffer> buffers;
  uint64_t device_bytes = 0;
  /// Freed in a stream, with how many frees have yet to take their turn.
  std::map<Address, unsigned> lingering;
  Streams streams;
  std::map<Event, EventState> events;
  std::map<PoolId, Pool> pools = {{kDefaultPool, {}}, {kGraphPool, {}}};
  PoolId current_pool = kDefaultPool;
  Textures textures;
  Graphs graphs;
  std::set<Address> conditions;  ///< Of conditional nodes.
  StreamCaptures captures{graphs};
  std::map<ExecutableId, Instantiation> instantiations;
  References user_objects;  ///< The program's own.
  std::map<UserObjectId, std::weak_ptr<void>> live_user_objects;
  std::map<Limit, size_t> limits;
  unsigned device_flags = 0;
  CachePreference cache_preference = CachePreference::none;
  /// A kernel's fault. As on hardware, the launch itself succeeds; a call that waits for it
  /// finds the error, and from then on it sticks.
  Error fault = Error::success;
  bool fault_is_known = false;
};

class Runtime {
 public:
  /// Made at first use, which may come before main, and never destroyed, since the program's own
  /// destructors may call it last.
  static Runtime& instance();

  Device& device() { return session_.device(); }
  GlobalMemory& memory() { return device().memory(); }
  const Config& config() const { return options_.session.config; }
  const std::string& config_name() const { return options_.session.config_name; }
  DeviceCode& code() { return code_; }
  Resources& resources() { return *resources_; }
  WorkQueue& queue() { return session_.queue(); }
  Pacer& pacer() { return pacer_; }
  Reporter& reporter() { return reporter_; }

  uint64_t new_buffer_number() { return ++buffers_; }
  /// Refuses a stream that does not exist.
  StreamState stream(Stream handle) { return resources_->streams.state(handle); }

  /// Whether the stream's next work goes into a graph. Refuses one that cannot be given any.
  bool is_captured(Stream handle);
  EventState& event(Event handle) {
    return look_up(resources().events, handle, Error::invalid_resource_handle);
  }

  /// Whether --stop-after has left out a launch of this process.
  bool is_stopped() { return session_.record().stopped_after != 0 && reporter_.takes_part(); }
  /// Numbers the launch, and returns the action that starts it.
  WorkQueue::Action prepare_launch(const Kernel& kernel, Launch request,
                                   std::function<void()> at_end);

  void reset();

  /// The error of a kernel's fault, which the program is now told of; or success.
  Error reveal_fault();

  void finish(Ending ending);

 private:
  explicit Runtime(ExecOptions options);

  /// Null unless --capture wants the launch, which is about to start.
  std::shared_ptr<Capture> begin_capture(const Kernel& kernel, const Launch& launch);

  ExecOptions options_;
  Session session_;
  Reporter reporter_;
  DeviceCode code_;
  Pacer pacer_{*this, session_.queue()};
  std::set<std::string> captured_kernels_;
  std::unique_ptr<Resources> resources_ = std::make_unique<Resources>();
  uint64_t buffers_ = 0;
};

enum class Reach : uint8_t {
  host,    ///< The call works even after a kernel's fault.
  device,  ///< It fails with that fault's error.
};

/// Runs the body of an API function, and gives and remembers its error.
Error call(Reach reach, const std::function<void(Runtime&)>& body);
inline Error call(const std::function<void(Runtime&)>& body) { return call(Reach::device, body); }

/// Calls the program's function once the body of the present call is done, outside the lock, so
/// that it may wait for its other threads.
void defer(HostFunction function);

/// The calling thread's last error.
Error& last_error();

enum class Importance : uint8_t {
  work,  ///< Without the call the program does other work, so the run is spoilt.
  hint,  ///< It only asks or advises.
};

/// Fails a call that would have worked on a GPU.
[[noreturn]] void refuse(Runtime& runtime, const std::string& what,
                         Importance importance = Importance::work);

}  // namespace heddle::cudart
