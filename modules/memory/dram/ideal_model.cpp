// DRAM that answers at once, which leaves only dram.latency and the port's one transaction a cycle.
// It is also the smallest example of a DramModel.
#include "modules/memory/dram/dram_model.hpp"

namespace heddle {
namespace {

class IdealChannel final : public sc_core::sc_module, public DramTarget {
 public:
  explicit IdealChannel(const sc_core::sc_module_name& module_name) : sc_module(module_name) {}

 private:
  tlm::tlm_sync_enum nb_transport_fw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& /*phase*/,
                                     sc_core::sc_time& /*delay*/) override {
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
    return tlm::TLM_COMPLETED;
  }
};

class IdealModel final : public DramModel {
 public:
  tlm::tlm_target_socket<>& build(const std::string& name, const Site& /*site*/) override {
    channel_ = std::make_unique<IdealChannel>(name.c_str());
    return channel_->socket;
  }

  bool has_processes() const override { return false; }

 private:
  std::unique_ptr<IdealChannel> channel_;
};

const Registry<DramModel>::Add<IdealModel> kIdeal{
    "ideal", "No banks and no pins: every read takes dram.latency"};

}  // namespace
}  // namespace heddle
