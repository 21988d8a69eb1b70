#include "apps/cudart/driver/call.hpp"

#include "apps/cudart/driver/contexts.hpp"
#include "apps/cudart/driver/errors.hpp"
#include "apps/cudart/driver/runtime_calls.hpp"
#include "apps/cudart/runtime.hpp"

namespace heddle::cudart::driver {

Error drive(Need need, const std::function<void()>& body) {
  const Error before = last_error();
  Error error = Error::success;
  try {
    if (need != Need::nothing) {
      with_contexts([&](Contexts& contexts) {
        contexts.require_initialized();
        if (need == Need::context) contexts.in_use();
      });
    }
    body();
  } catch (const Failure& failure) {
    error = as_driver_error(failure.error);
  }
  last_error() = before;
  return error;
}

Error drive(Need need, const std::function<void(Runtime&)>& body) {
  return drive(need, [&] { check(call(body)); });
}

Error enqueue(Stream stream, const std::function<Error(Stream)>& submit_to) {
  return drive(need_of(meant(stream)), [&] { check(submit_to(stream)); });
}

}  // namespace heddle::cudart::driver
