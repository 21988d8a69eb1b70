// Streams that write a value in their turn, or wait for one.
#include <type_traits>

#include "apps/cudart/driver/call.hpp"
#include "apps/cudart/runtime.hpp"

namespace heddle::cudart::driver {
namespace {

enum class Comparison : uint8_t { at_least, equal, shares_a_bit, shares_a_zero };

/// It asks for remote writes to be flushed, of which there are none.
constexpr unsigned kFlush = 1U << 30;

template <class T>
bool holds(Comparison comparison, T found, T value) {
  switch (comparison) {
    case Comparison::at_least:
      return static_cast<std::make_signed_t<T>>(found - value) >= 0;  // Counters may wrap.
    case Comparison::equal:
      return found == value;
    case Comparison::shares_a_bit:
      return (found & value) != 0;
    default:
      return (found | value) != ~T{0};
  }
}

template <class T>
volatile T& value_at(Runtime& runtime, Address address) {
  std::byte* place = runtime.memory().data(address, sizeof(T));
  require(place != nullptr && address % sizeof(T) == 0);
  return *reinterpret_cast<T*>(place);
}

template <class T>
Error in_turn(Stream given, Address address, bool has_valid_flags,
              const std::function<void(Runtime&, Ticket)>& action) {
  return drive(need_of(given), [&](Runtime& runtime) {
    const Stream stream = meant(given);
    require(has_valid_flags);
    static_cast<void>(&value_at<T>(runtime, address));
    if (runtime.is_captured(stream))
      refuse(runtime, "capturing a write of a value, or a wait for one,");
    append(runtime, stream, [&](const Place& place) {
      return runtime.queue().add(
          place.after, [&runtime, action](Ticket task) { action(runtime, task); },
          place.not_before);
    });
  });
}

template <class T>
Error write_value(Stream stream, Address address, T value, unsigned flags) {
  return in_turn<T>(stream, address, flags <= 1, [=](Runtime& runtime, Ticket task) {
    runtime.queue().copy(task, {Route::within_host, sizeof value},
                         [=, &runtime] { value_at<T>(runtime, address) = value; });
  });
}

template <class T>
Error wait_for_value(Stream stream, Address address, T value, unsigned flags) {
  const auto comparison = static_cast<Comparison>(flags & 3);
  return in_turn<T>(stream, address, (flags & ~kFlush) <= 3, [=](Runtime& runtime, Ticket task) {
    runtime.queue().wait_until(
        task, [=, &runtime] { return holds<T>(comparison, value_at<T>(runtime, address), value); });
  });
}

}  // namespace

CUDA_API Error cuStreamWriteValue32(Stream stream, Address address, uint32_t value,
                                    unsigned flags) {
  return write_value(stream, address, value, flags);
}

CUDA_API Error cuStreamWriteValue64(Stream stream, Address address, uint64_t value,
                                    unsigned flags) {
  return write_value(stream, address, value, flags);
}

CUDA_API Error cuStreamWaitValue32(Stream stream, Address address, uint32_t value, unsigned flags) {
  return wait_for_value(stream, address, value, flags);
}

CUDA_API Error cuStreamWaitValue64(Stream stream, Address address, uint64_t value, unsigned flags) {
  return wait_for_value(stream, address, value, flags);
}

}  // namespace heddle::cudart::driver
