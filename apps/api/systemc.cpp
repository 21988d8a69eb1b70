#include <fmt/format.h>

#include <heddle/systemc.hpp>
#include <mutex>

#include "apps/api/states.hpp"
#include "modules/memory/dram/dram_model.hpp"
#include "modules/memory/dram/outside_memory.hpp"

namespace heddle::v1 {
namespace {

using Sockets = sc_core::sc_vector<tlm::tlm_initiator_socket<>>;

/// The stages of a cycle run a time step apart, and an access starts in the middle of its cycle.
constexpr uint64_t kLeastStepsPerCycle = 32;

/// Passes one channel's transactions to the user's socket, and counts those that are unanswered.
class Bridge final : public sc_core::sc_module, public DramTarget, tlm::tlm_bw_transport_if<> {
 public:
  Bridge(const sc_core::sc_module_name& module_name, tlm::tlm_initiator_socket<>& outside,
         uint64_t& unanswered)
      : sc_module(module_name), outside_(outside), unanswered_(unanswered) {
    outside_.bind(*this);
  }

 private:
  tlm::tlm_sync_enum nb_transport_fw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override {
    const bool is_request = phase == tlm::BEGIN_REQ;
    const tlm::tlm_sync_enum status = outside_->nb_transport_fw(payload, phase, delay);
    // The phase means nothing after TLM_ACCEPTED.
    const bool is_answered =
        status == tlm::TLM_COMPLETED || (status == tlm::TLM_UPDATED && phase == tlm::BEGIN_RESP);
    if (is_request && !is_answered) ++unanswered_;
    return status;
  }

  tlm::tlm_sync_enum nb_transport_bw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override {
    if (phase == tlm::BEGIN_RESP) --unanswered_;
    return socket->nb_transport_bw(payload, phase, delay);
  }

  void invalidate_direct_mem_ptr(sc_dt::uint64 /*start*/, sc_dt::uint64 /*end*/) override {}

  tlm::tlm_initiator_socket<>& outside_;
  uint64_t& unanswered_;
};

class Channel final : public DramModel {
 public:
  Channel(tlm::tlm_initiator_socket<>& outside, uint64_t& unanswered)
      : outside_(outside), unanswered_(unanswered) {}

  tlm::tlm_target_socket<>& build(const std::string& name, const Site& /*site*/) override {
    return bridge_.emplace(name.c_str(), outside_, unanswered_).socket;
  }

 private:
  tlm::tlm_initiator_socket<>& outside_;
  uint64_t& unanswered_;
  std::optional<Bridge> bridge_;
};

class UsersMemory final : public OutsideMemory {
 public:
  explicit UsersMemory(Sockets& sockets) : sockets_(sockets) {}

  std::unique_ptr<DramModel> channel(unsigned index) override {
    return std::make_unique<Channel>(sockets_[index], unanswered_);
  }
  bool owes_response() const override { return unanswered_ != 0; }

 private:
  Sockets& sockets_;
  uint64_t unanswered_ = 0;
};

/// A GPU in the user's simulation.
struct Guest final : Gpu::State {
  using State::State;

  LaunchResult run(heddle::Launch launch, Timing timing) override {
    if (sc_core::sc_get_status() != sc_core::SC_RUNNING ||
        sc_core::sc_get_current_process_handle().proc_kind() != sc_core::SC_THREAD_PROC_) {
      throw Error("a GpuModule's launch() waits, so it must be called from an SC_THREAD");
    }
    const std::lock_guard turn(turns);
    return device->launch(std::move(launch), timing);
  }

  sc_core::sc_mutex turns{"launches"};
};

/// Throws an Error if a GPU with this config cannot be a guest.
size_t channels_of(const Config& config) {
  if (config.text("memory.model") != "hierarchy")
    throw Error("a GpuModule needs memory.model: hierarchy, which has the DRAM channels");
  const sc_core::sc_time period(1 / config.number("clock.core_mhz"), sc_core::SC_US);
  if (period.value() < kLeastStepsPerCycle) {
    throw Error(fmt::format("a GpuModule needs {} time steps a cycle; use a finer time resolution",
                            kLeastStepsPerCycle));
  }
  return static_cast<size_t>(config.number("dram.channels"));
}

DeviceOptions options_with(OutsideMemory& memory, uint64_t max_cycles) {
  DeviceOptions options;
  options.max_cycles = max_cycles;
  options.outside_memory = &memory;
  return options;
}

}  // namespace

struct GpuModule::State {
  State(Sockets& sockets, const Config& config, uint64_t max_cycles)
      : memory(sockets),
        gpu(Gpu::State::wrap(std::make_unique<Guest>(config, options_with(memory, max_cycles)))) {}

  UsersMemory memory;
  Gpu gpu;
};

GpuModule::GpuModule(const sc_core::sc_module_name& module_name, const Config& config,
                     uint64_t max_cycles)
    : sc_module(module_name),
      dram("dram", channels_of(config)),
      state_(std::make_unique<State>(dram, config, max_cycles)) {}

GpuModule::~GpuModule() = default;

Gpu& GpuModule::gpu() { return state_->gpu; }

}  // namespace heddle::v1
