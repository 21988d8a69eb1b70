// The GPU as a module of your own SystemC simulation, with your TLM-2.0 memory as its DRAM.
#pragma once

#include <cstdint>
#include <heddle/gpu.hpp>
#include <memory>
#include <systemc>
#include <tlm>

namespace heddle::v1 {

class GpuModule : public sc_core::sc_module {
 public:
  /// Builds the GPU, so it belongs to elaboration. memory.model must be hierarchy.
  GpuModule(const sc_core::sc_module_name& module_name, const Config& config,
            uint64_t max_cycles = 0);
  ~GpuModule() override;

  /// Its launch() must be called from an SC_THREAD, and waits there for the launch's cycles of
  /// clock.core_mhz while your other processes run. Launches from several threads take turns.
  /// The GPU's clock stands still between launches, and after a fault it takes no more.
  Gpu& gpu();

  /// A socket for each of dram.channels, which speaks the base protocol over nb_transport.
  ///
  /// Your memory decides when each access ends, but Heddle keeps the values: the data of a
  /// transaction means nothing. One covers up to four 32-byte sectors of a 128-byte line, with byte
  /// enables if they are not adjacent. Its address is that of the line among those of its channel,
  /// and may have any of 64 bits set. dram.latency is added to each read.
  sc_core::sc_vector<tlm::tlm_initiator_socket<>> dram;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace heddle::v1
