// What the tests of the memory instructions share. Each runs with and without the vector path.
#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "tests/harness/gpu.hpp"

namespace heddle::test {

using Bytes = std::vector<uint8_t>;

class MemoryTest : public testing::TestWithParam<bool> {
 protected:
  /// Sets %rd0 and %rd1 to the arguments, %r0 to the thread's number and %rd2 to the same.
  static std::string kernel(const std::string& body, const std::string& declarations = "") {
    return kernel_with(
        "ld.param.u64 %rd0, [a]; ld.param.u64 %rd1, [b]; mov.u32 %r0, %tid.x;"
        "cvt.u64.u32 %rd2, %r0;\n" +
            body,
        declarations);
  }

  static Settings settings() {
    return {GetParam() ? "simulator.vectorize=true" : "simulator.vectorize=false"};
  }

  /// Each thread's %r1 at the end of `body`, which may use a zeroed buffer at %rd1.
  std::vector<uint32_t> results(const std::string& body, unsigned threads,
                                const std::string& declarations = "") {
    const Address out = gpu.zeros(4 * threads);
    gpu.run(kernel(body + "\nmad.wide.u32 %rd31, %r0, 4, %rd0; st.global.u32 [%rd31], %r1;",
                   declarations),
            {.grid = {}, .block = {threads}}, {out, gpu.zeros(1024)});
    return gpu.download<uint32_t>(out, threads);
  }

  /// "kind: message" of the fault of 32 threads, with 128 bytes at %rd0; empty without one.
  std::string fault_of(const std::string& body, const std::string& declarations = "") {
    const LaunchResult result = gpu.device.launch(
        gpu.prepare(kernel(body, declarations), {}, {gpu.zeros(128)}), Timing::functional);
    return result.fault ? std::string(name(result.fault->kind())) + ": " + result.fault->what()
                        : "";
  }

  /// Why `body` does not load; empty if it does.
  std::string error_of(const std::string& body) {
    try {
      gpu.prepare(kernel(body));
    } catch (const InputError& error) {
      return error.what();
    }
    return "";
  }

  Bytes random_bytes(size_t count) {
    Bytes bytes(count);
    std::ranges::generate(bytes, [&] { return static_cast<uint8_t>(random()); });
    return bytes;
  }

  TestGpu gpu{settings()};
  std::mt19937_64 random{7};
};

#define ON_BOTH_PATHS(Suite)                              \
  INSTANTIATE_TEST_SUITE_P(Paths, Suite, testing::Bool(), \
                           [](const auto& test) { return test.param ? "vector" : "portable"; })

}  // namespace heddle::test
