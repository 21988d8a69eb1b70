// Policies of the kinds that only Heddle::internals offers.
#define SC_INCLUDE_DYNAMIC_PROCESSES
#include <tlm_utils/simple_target_socket.h>

#include <cstdlib>

#include "arch/reconvergence/copyable.hpp"
#include "arch/reconvergence/path_table.hpp"
#include "modules/memory/cache/replacement_policy.hpp"
#include "modules/memory/dram/dram_model.hpp"

namespace heddle {
namespace {

struct NeverMeet final : PathTable, Copyable<NeverMeet> {
  void yield() override { requeue(); }
  Path select() override { return run_latest(); }
};

struct FirstWay final : ReplacementPolicy {
  Rank on_insert() override { return 0; }
  unsigned victim(std::span<Rank> /*set*/) override { return 0; }
};

/// It answers from a process, within the cycle of the request.
struct Prompt final : DramModel {
  struct Channel : sc_core::sc_module {
    explicit Channel(const sc_core::sc_module_name& module_name) : sc_module(module_name) {
      socket.register_b_transport(this, &Channel::serve);
    }
    void serve(tlm::tlm_generic_payload& payload, sc_core::sc_time& /*delay*/) {
      payload.set_response_status(tlm::TLM_OK_RESPONSE);
    }
    tlm_utils::simple_target_socket<Channel> socket{"socket"};
  };

  tlm::tlm_target_socket<>& build(const std::string& name, const Site& /*site*/) override {
    channel = std::make_unique<Channel>(name.c_str());
    return channel->socket;
  }

  std::unique_ptr<Channel> channel;
};

const Registry<Reconvergence>::Add<NeverMeet> kNeverMeet{"never_meet", "For the test"};
const Registry<DramModel>::Add<Prompt> kPrompt{"prompt", "For the test"};
const Registry<ReplacementPolicy>::Add<FirstWay> kFirstWay{
    std::getenv("MISTAKE") != nullptr ? "lru" : "first_way", "For the test"};

}  // namespace
}  // namespace heddle
