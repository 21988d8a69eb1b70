// A program that launches a kernel through the API of release one.
#include <heddle/heddle.hpp>
#include <iostream>
#include <vector>

int main() try {
  constexpr int kCount = 64;
  constexpr size_t kBytes = kCount * sizeof(float);
  std::vector<float> values(kCount, 3);
  heddle::Gpu gpu(heddle::Config("v100").set("gpu.sm_count", 2).set("scheduler.policy", "lrr"));
  const heddle::Module module = gpu.load("bundled:saxpy/saxpy.ptx");
  const heddle::Address x = gpu.allocate(kBytes);
  const heddle::Address y = gpu.allocate(kBytes);
  gpu.write(x, values.data(), kBytes);
  gpu.write(y, values.data(), kBytes);
  const heddle::Counters counters =
      gpu.launch(module, "saxpy", {.grid = {2}, .block = {32}}, {kCount, 2.0F, x, y});
  gpu.read(y, values.data(), kBytes);
  std::cout << values.back() << " at an efficiency of " << counters.value("simd_efficiency")
            << '\n';
  return counters.count("cycles") > 0 ? 0 : 1;
} catch (const heddle::Error& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
