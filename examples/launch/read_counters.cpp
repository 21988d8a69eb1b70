// Launches a kernel, checks its result, and reads its counters.
#include <heddle/heddle.hpp>
#include <iostream>
#include <vector>

int main() try {
  constexpr int kCount = 16384;
  std::vector<float> x(kCount, 3);
  std::vector<float> y(kCount, 1);
  const size_t bytes = kCount * sizeof(float);

  heddle::Gpu gpu(heddle::Config("v100").set("gpu.sm_count", 4).set("scheduler.policy", "lrr"));
  const heddle::Module module = gpu.load("bundled:saxpy/saxpy.ptx");
  const heddle::Address gpu_x = gpu.allocate(bytes);
  const heddle::Address gpu_y = gpu.allocate(bytes);
  gpu.write(gpu_x, x.data(), bytes);
  gpu.write(gpu_y, y.data(), bytes);

  const heddle::Counters counters = gpu.launch(
      module, "saxpy", {.grid = {kCount / 256}, .block = {256}}, {kCount, 2.0F, gpu_x, gpu_y});

  gpu.read(gpu_y, y.data(), bytes);
  const bool is_right = y == std::vector<float>(kCount, 2 * 3 + 1);
  std::cout << "the result is " << (is_right ? "right" : "wrong") << '\n'
            << "warp instructions: " << counters.count("warp_instructions") << '\n'
            << "cycles: " << counters.count("cycles") << '\n'
            << "IPC: " << counters.value("ipc") << '\n';
  for (const std::string& name : counters.names()) {
    if (name.starts_with("issue_slots.stalls.") && counters.count(name) != 0)
      std::cout << name << ": " << counters.count(name) << '\n';
  }
  return is_right ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
