#include "apps/validate/simulated_target.hpp"

#include "runtime/bundled.hpp"
#include "support/file.hpp"

namespace heddle::validate {
namespace {

PtxSource kernels() {
  const std::string path = data_directory() + "/microbenchmarks/kernels.ptx";
  return {path, read_text_file(path, kMaxPtxBytes)};
}

DeviceOptions options_for(unsigned threads) {
  DeviceOptions options;
  options.threads = threads;
  return options;
}

template <class Value>
Value setting(const Device& device, std::string_view key) {
  return std::get<Value>(device.config().value(*Parameter::find(key)));
}

}  // namespace

SimulatedTarget::SimulatedTarget(const Config& config, unsigned threads)
    : device_(config, options_for(threads)), module_(device_.load({kernels()})) {}

microbenchmarks::Machine SimulatedTarget::machine() const {
  return {.sm_count = static_cast<unsigned>(setting<uint64_t>(device_, "gpu.sm_count")),
          .threads_per_sm = static_cast<unsigned>(setting<uint64_t>(device_, "sm.max_threads")),
          .shared_bytes_per_sm = setting<uint64_t>(device_, "sm.shared_memory"),
          .l2_bytes = setting<uint64_t>(device_, "l2.size")};
}

uint64_t SimulatedTarget::allocate(uint64_t bytes) {
  return device_.memory().allocate(bytes, "microbenchmark");
}

void SimulatedTarget::write(uint64_t to, const void* from, size_t bytes) {
  device_.write(to, {static_cast<const std::byte*>(from), bytes});
}

void SimulatedTarget::read(uint64_t from, void* to, size_t bytes) {
  device_.read(from, {static_cast<std::byte*>(to), bytes});
}

double SimulatedTarget::launch(const std::string& kernel, const microbenchmarks::Shape& shape,
                               const microbenchmarks::KernelArguments& arguments) {
  const auto parameters = std::as_bytes(std::span(&arguments, 1));
  const LaunchResult result =
      device_.launch({.program = module_.kernel(kernel),
                      .grid = {shape.blocks},
                      .block = {shape.threads},
                      .dynamic_shared_bytes = shape.shared_bytes,
                      .parameters = {parameters.begin(), parameters.end()}});
  if (result.fault) throw Fault(*result.fault);
  return result.statistics["cycles"] / (1e6 * setting<double>(device_, "clock.core_mhz"));
}

}  // namespace heddle::validate
