// Runs PTX text on a small simulated GPU.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "runtime/device.hpp"
#include "tests/harness/settings.hpp"

namespace heddle::test {

/// One SM, one scheduler, the ipdom stack, a perfect instruction cache, flat memory and PTX as
/// written. Everything else keeps its default.
extern const Settings kTinyMachine;

/// A module with one kernel `k(.param .u64 a, .param .u64 b)` around `body`, after `declarations`.
/// It declares %p0-15, %h0-15 (.b16), %r0-63, %f0-31, %rd0-31 and %fd0-15, and adds no instruction.
std::string kernel_with(const std::string& body, const std::string& declarations = "");

struct Shape {
  Dim3 grid;
  Dim3 block{32};
  uint64_t shared = 0;
};

class TestGpu {
 public:
  /// `settings` apply on top of kTinyMachine.
  explicit TestGpu(const Settings& settings = {}, DeviceOptions options = {});

  template <class T>
  Address upload(const std::vector<T>& values) {
    const Address address = zeros(values.size() * sizeof(T));
    device.write(address, std::as_bytes(std::span(values)));
    return address;
  }

  template <class T>
  std::vector<T> download(Address address, size_t count) {
    std::vector<T> values(count);
    device.read(address, std::as_writable_bytes(std::span(values)));
    return values;
  }

  /// The buffers are named buffer0, buffer1 and so on.
  Address zeros(uint64_t bytes);

  /// Loads the text as test.ptx and prepares its first kernel. Each argument is cut to the size of
  /// its parameter; missing ones are zero.
  Launch prepare(const std::string& ptx, const Shape& shape = {},
                 const std::vector<uint64_t>& arguments = {});

  /// Prepares and launches. A fault is thrown; to look at one, call device.launch(prepare(...)).
  LaunchResult run(const std::string& ptx, const Shape& shape = {},
                   const std::vector<uint64_t>& arguments = {}, Timing timing = Timing::functional);

  Device device;

 private:
  unsigned buffers_ = 0;
};

}  // namespace heddle::test
