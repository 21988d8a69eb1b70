// The GPU in a SystemC platform of your own: a host thread launches a kernel twice, and the second
// time a DMA engine competes with it for the same TLM memory.
#define SC_INCLUDE_DYNAMIC_PROCESSES
#include <tlm_utils/simple_initiator_socket.h>
#include <tlm_utils/simple_target_socket.h>

#include <heddle/systemc.hpp>
#include <iostream>
#include <vector>

using sc_core::SC_NS;
using sc_core::sc_time;
using sc_core::sc_time_stamp;

/// Serves one access at a time, at 16 bytes a nanosecond. It has a port for each initiator.
class Memory : public sc_core::sc_module {
 public:
  Memory(const sc_core::sc_module_name& module_name, size_t count)
      : sc_module(module_name), ports("ports", count) {
    for (size_t i = 0; i < count; ++i) ports[i].register_b_transport(this, &Memory::serve, i);
  }

  sc_core::sc_vector<tlm_utils::simple_target_socket_tagged<Memory>> ports;
  std::vector<uint64_t> bytes_by_port = std::vector<uint64_t>(ports.size());

 private:
  void serve(int port, tlm::tlm_generic_payload& payload, sc_time& delay) {
    free_at_ = std::max(free_at_, sc_time_stamp() + delay) +
               sc_time(payload.get_data_length() / 16.0, SC_NS);
    bytes_by_port[port] += payload.get_data_length();
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
    delay = sc_core::SC_ZERO_TIME;
    wait(free_at_ - sc_time_stamp());
  }

  sc_time free_at_;
};

/// Once started, it reads without a pause.
class Dma : public sc_core::sc_module {
 public:
  using SC_CURRENT_USER_MODULE = Dma;  // Only SystemC 2.3 needs this.
  explicit Dma(const sc_core::sc_module_name& module_name) : sc_module(module_name) {
    SC_THREAD(run);
  }

  tlm_utils::simple_initiator_socket<Dma> socket{"socket"};
  sc_core::sc_event start;

 private:
  void run() {
    wait(start);
    std::vector<unsigned char> data(256);
    for (tlm::tlm_generic_payload payload;;) {
      payload.set_read();
      payload.set_data_ptr(data.data());
      payload.set_data_length(data.size());
      sc_time delay;
      socket->b_transport(payload, delay);
    }
  }
};

class Platform : public sc_core::sc_module {
 public:
  using SC_CURRENT_USER_MODULE = Platform;
  Platform(const sc_core::sc_module_name& module_name, const heddle::Config& config)
      : sc_module(module_name), gpu_("gpu", config), memory_("memory", 1 + gpu_.dram.size()) {
    dma_.socket.bind(memory_.ports[0]);
    for (size_t i = 0; i < gpu_.dram.size(); ++i) gpu_.dram[i].bind(memory_.ports[1 + i]);
    SC_THREAD(host);
  }

  bool is_right = true;

 private:
  void host() {
    const heddle::Module module = gpu_.gpu().load("bundled:saxpy/saxpy.ptx");
    saxpy(module, "alone");
    wait(500, SC_NS);
    dma_.start.notify();
    saxpy(module, "beside the DMA engine");
    std::cout << "the DMA engine read " << memory_.bytes_by_port[0] << " bytes\n"
              << "the results are " << (is_right ? "right" : "wrong") << '\n';
    sc_core::sc_stop();
  }

  void saxpy(const heddle::Module& module, const char* label) {
    constexpr int kCount = 4096;
    heddle::Gpu& gpu = gpu_.gpu();
    std::vector<float> values(kCount, 3);
    const size_t bytes = kCount * sizeof(float);
    const heddle::Address x = gpu.allocate(bytes);
    const heddle::Address y = gpu.allocate(bytes);
    gpu.write(x, values.data(), bytes);

    std::cout << label << ": from " << sc_time_stamp();
    const heddle::Counters counters =
        gpu.launch(module, "saxpy", {.grid = {kCount / 256}, .block = {256}}, {kCount, 2.0F, x, y});
    std::cout << " to " << sc_time_stamp() << ", " << counters.count("cycles") << " cycles, "
              << counters.count("dram.read_sectors") << " sectors read\n";

    gpu.read(y, values.data(), bytes);
    is_right &= values == std::vector<float>(kCount, 2 * 3);
  }

  heddle::GpuModule gpu_;
  Memory memory_;
  Dma dma_{"dma"};
};

int sc_main(int /*argc*/, char* /*argv*/[]) {
  heddle::Config config("v100");
  config.set("gpu.sm_count", 2).set("clock.core_mhz", 1000);
  config.set("dram.channels", 2).set("dram.channels_per_controller", 1);
  config.set("l2.keep_host_writes", false);  // So that the kernel's inputs come from the memory.
  Platform platform("platform", config);
  sc_core::sc_start();
  return platform.is_right ? 0 : 1;
}
