#include "tests/harness/gpu.hpp"

#include <algorithm>
#include <cstring>

namespace heddle::test {

const Settings kTinyMachine = {
    "gpu.sm_count=1",           "sm.schedulers=1",   "reconvergence.policy=ipdom",
    "fetch.perfect_cache=true", "memory.model=flat", "lowering.optimize=false",
    "gpu.launch_cycles=0",      "dispatch.latency=1"};

std::string kernel_with(const std::string& body, const std::string& declarations) {
  return ".version 8.8\n.target sm_90\n.address_size 64\n" + declarations +
         "\n.visible .entry k(.param .u64 a, .param .u64 b) {\n"
         ".reg .pred %p<16>; .reg .b16 %h<16>; .reg .b32 %r<64>; .reg .f32 %f<32>; "
         ".reg .b64 %rd<32>; .reg .f64 %fd<16>;\n" +
         body + "\n}\n";
}

TestGpu::TestGpu(const Settings& settings, DeviceOptions options)
    : device(make_config(kTinyMachine + settings), std::move(options)) {}

Address TestGpu::zeros(uint64_t bytes) {
  return device.memory().allocate(bytes, "buffer" + std::to_string(buffers_++));
}

Launch TestGpu::prepare(const std::string& ptx, const Shape& shape,
                        const std::vector<uint64_t>& arguments) {
  Module& module = device.load({{"test.ptx", ptx}});
  Launch launch;
  launch.program = module.kernel(module.kernels().at(0).name);
  launch.grid = shape.grid;
  launch.block = shape.block;
  launch.dynamic_shared_bytes = shape.shared;
  const Signature& signature = launch.program->signature;
  launch.parameters.resize(signature.parameter_bytes);
  for (size_t i = 0; i < arguments.size(); ++i) {
    const KernelParameter& parameter = signature.parameters.at(i);
    std::memcpy(&launch.parameters[parameter.offset], &arguments[i],
                std::min<size_t>(parameter.bytes, sizeof(uint64_t)));
  }
  return launch;
}

LaunchResult TestGpu::run(const std::string& ptx, const Shape& shape,
                          const std::vector<uint64_t>& arguments, Timing timing) {
  LaunchResult result = device.launch(prepare(ptx, shape, arguments), timing);
  if (result.fault) throw Fault(*result.fault);
  return result;
}

}  // namespace heddle::test
