// Streams and events. Work is done by the time that its call returns, so there is never anything to
// wait for, and an event only notes the simulated time.
#include "apps/cudart/runtime.hpp"

namespace heddle::cudart {
namespace {

constexpr int kLeastPriority = 0;
constexpr int kGreatestPriority = -5;

EventState& event_state(Runtime& runtime, Event event) {
  const auto found = runtime.resources().events.find(event);
  require(found != runtime.resources().events.end(), Error::invalid_resource_handle);
  return found->second;
}

}  // namespace

CUDA_API Error cudaStreamCreateWithPriority(Stream* result, unsigned flags, int priority) {
  return call([&](Runtime& runtime) {
    require(flags <= 1);
    put(result, runtime.new_handle());
    runtime.resources().streams[*result] = {
        flags, std::clamp(priority, kGreatestPriority, kLeastPriority)};
  });
}

CUDA_API Error cudaStreamCreateWithFlags(Stream* result, unsigned flags) {
  return cudaStreamCreateWithPriority(result, flags, 0);
}

CUDA_API Error cudaStreamCreate(Stream* result) { return cudaStreamCreateWithFlags(result, 0); }

CUDA_API Error cudaStreamDestroy(Stream stream) {
  return call([&](Runtime& runtime) {
    require(runtime.resources().streams.erase(stream) == 1, Error::invalid_resource_handle);
  });
}

CUDA_API Error cudaStreamSynchronize(Stream stream) {
  return call([&](Runtime& runtime) { runtime.stream(stream); });
}

CUDA_API Error cudaStreamQuery(Stream stream) { return cudaStreamSynchronize(stream); }

CUDA_API Error cudaStreamWaitEvent(Stream stream, Event event, unsigned /*flags*/) {
  return call([&](Runtime& runtime) {
    runtime.stream(stream);
    event_state(runtime, event);
  });
}

CUDA_API Error cudaStreamGetFlags(Stream stream, unsigned* flags) {
  return call([&](Runtime& runtime) { put(flags, runtime.stream(stream).flags); });
}

CUDA_API Error cudaStreamGetPriority(Stream stream, int* priority) {
  return call([&](Runtime& runtime) { put(priority, runtime.stream(stream).priority); });
}

CUDA_API Error cudaStreamGetId(Stream stream, uint64_t* id) {
  return call([&](Runtime& runtime) {
    runtime.stream(stream);
    put(id, stream);
  });
}

CUDA_API Error cudaStreamGetDevice(Stream stream, int* device) {
  return call([&](Runtime& runtime) {
    runtime.stream(stream);
    put(device, 0);
  });
}

CUDA_API Error cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least != nullptr) *least = kLeastPriority;
  if (greatest != nullptr) *greatest = kGreatestPriority;
  return Error::success;
}

/// Libraries ask before they synchronise. No stream is ever being captured into a graph.
CUDA_API Error cudaStreamIsCapturing(Stream stream, int* status) {
  return call([&](Runtime& runtime) {
    runtime.stream(stream);
    put(status, 0);
  });
}

CUDA_API Error cudaStreamGetCaptureInfo(Stream stream, int* status) {
  return cudaStreamIsCapturing(stream, status);
}

// The program's functions run outside the lock, so that they may wait for its other threads.

CUDA_API Error cudaLaunchHostFunc(Stream stream, void (*function)(void*), void* data) {
  const Error error = call([&](Runtime& runtime) {
    runtime.stream(stream);
    require(function != nullptr);
  });
  if (error == Error::success) function(data);
  return error;
}

CUDA_API Error cudaStreamAddCallback(Stream stream, void (*callback)(Stream, Error, void*),
                                     void* data, unsigned flags) {
  Error status = Error::success;
  const Error error = call(Reach::host, [&](Runtime& runtime) {
    runtime.stream(stream);
    require(callback != nullptr && flags == 0);
    status = runtime.reveal_fault();
  });
  if (error == Error::success) callback(stream, status, data);
  return error;
}

CUDA_API Error cudaEventCreateWithFlags(Event* result, unsigned flags) {
  constexpr unsigned kDisableTiming = 2;
  return call([&](Runtime& runtime) {
    put(result, runtime.new_handle());
    runtime.resources().events[*result] = {(flags & kDisableTiming) == 0};
  });
}

CUDA_API Error cudaEventCreate(Event* result) { return cudaEventCreateWithFlags(result, 0); }

CUDA_API Error cudaEventDestroy(Event event) {
  return call([&](Runtime& runtime) {
    require(runtime.resources().events.erase(event) == 1, Error::invalid_resource_handle);
  });
}

CUDA_API Error cudaEventRecord(Event event, Stream stream) {
  return call([&](Runtime& runtime) {
    runtime.stream(stream);
    event_state(runtime, event).seconds = runtime.seconds();
  });
}

CUDA_API Error cudaEventRecordWithFlags(Event event, Stream stream, unsigned /*flags*/) {
  return cudaEventRecord(event, stream);
}

CUDA_API Error cudaEventSynchronize(Event event) {
  return call([&](Runtime& runtime) { event_state(runtime, event); });
}

CUDA_API Error cudaEventQuery(Event event) { return cudaEventSynchronize(event); }

CUDA_API Error cudaEventElapsedTime(float* milliseconds, Event start, Event end) {
  return call([&](Runtime& runtime) {
    const auto time_of = [&](Event event) {
      const EventState& state = event_state(runtime, event);
      require(state.has_timing && state.seconds, Error::invalid_resource_handle);
      return *state.seconds;
    };
    put(milliseconds, 1000 * (time_of(end) - time_of(start)));
  });
}

}  // namespace heddle::cudart
