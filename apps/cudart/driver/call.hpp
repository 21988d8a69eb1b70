// The wrapper around each call of the driver API. A call translates its arguments, and leaves the
// work to the runtime. So the two APIs have one device, and take each other's handles.
#pragma once

#include <functional>

#include "apps/cudart/failure.hpp"
#include "apps/cudart/per_thread.hpp"

namespace heddle::cudart {
class Runtime;
}

namespace heddle::cudart::driver {

enum class Need : uint8_t {
  nothing,
  driver,   ///< cuInit has been called, or the runtime has.
  context,  ///< The thread has a current one.
};

/// A stream that the program made knows its context. A default stream is that of the current one.
inline Need need_of(Stream stream) {
  return stream <= kPerThreadStream ? Need::context : Need::driver;
}

/// Runs the body outside the runtime's lock, so that it may call the runtime's functions. Gives the
/// error as the driver does, and leaves the runtime's last error alone.
Error drive(Need need, const std::function<void()>& body);
/// The same for a body that needs the lock, and fails after a kernel's fault.
Error drive(Need need, const std::function<void(Runtime&)>& body);

/// Fails the call with the runtime's error.
inline void check(Error error) { require(error == Error::success, error); }
inline void check_device(int device) { require(device == 0, Error::invalid_device); }

/// Puts work in a stream. With kAwaitedStream that is the default one, and the call waits.
Error enqueue(Stream stream, const std::function<Error(Stream)>& submit_to);

}  // namespace heddle::cudart::driver
