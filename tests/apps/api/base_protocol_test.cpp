// The GPU against a target of the user's that takes each way through TLM-2.0's base protocol.
#define SC_INCLUDE_DYNAMIC_PROCESSES
#include <fmt/format.h>
#include <tlm_utils/simple_target_socket.h>

#include <heddle/systemc.hpp>

#include "modules/base/simulation_context.hpp"
#include "tests/apps/api/kernels.hpp"

namespace heddle::test {
namespace {

using sc_core::SC_NS;
using sc_core::sc_time;
using testing::AllOf;
using testing::HasSubstr;
using Payload = tlm::tlm_generic_payload;

TLM_DECLARE_EXTENDED_PHASE(kDecoding);

sc_time ns(double count) { return {count, SC_NS}; }

/// What `take` does with each request is the test's choice.
struct Target : sc_core::sc_module {
  explicit Target(const sc_core::sc_module_name& module_name) : sc_module(module_name) {
    socket.register_nb_transport_fw(this, &Target::transport);
  }

  tlm::tlm_sync_enum transport(Payload& payload, tlm::tlm_phase& phase, sc_time& delay) {
    if (phase == tlm::END_RESP) {
      ++response_ends;
      return tlm::TLM_COMPLETED;
    }
    ++requests;
    last_address = payload.get_address();
    payload.set_address(0);  // As an interconnect may.
    payload.set_response_status(status);
    return take(payload, phase, delay);
  }

  tlm::tlm_sync_enum send(Payload& payload, tlm::tlm_phase phase, sc_time delay = {}) {
    return socket->nb_transport_bw(payload, phase, delay);
  }

  tlm_utils::simple_target_socket<Target> socket{"socket"};
  std::function<tlm::tlm_sync_enum(Payload&, tlm::tlm_phase&, sc_time&)> take;
  tlm::tlm_response_status status = tlm::TLM_OK_RESPONSE;
  unsigned requests = 0;
  unsigned response_ends = 0;
  uint64_t last_address = 0;
};

class BaseProtocol : public testing::Test {
 protected:
  BaseProtocol() {
    guest.dram[0].bind(target.socket);
    complete_after(0);
  }

  static void later(const sc_time& delay, const std::function<void()>& action) {
    sc_core::sc_spawn([=] {
      sc_core::wait(delay);
      action();
    });
  }

  void complete_after(double time) {
    target.take = [=](Payload&, tlm::tlm_phase&, sc_time& delay) {
      delay += ns(time);
      return tlm::TLM_COMPLETED;
    };
  }

  void respond_after(double time) {
    target.take = [=, this](Payload& payload, tlm::tlm_phase&, sc_time& delay) {
      later(delay + ns(time), [&] { target.send(payload, tlm::BEGIN_RESP); });
      return tlm::TLM_ACCEPTED;
    };
  }

  /// The host starts with a warm constant cache.
  void simulate(const std::function<void()>& host) {
    bool has_returned = false;
    sc_core::sc_spawn([&] {
      cycles_of_misses(1);
      target.requests = 0;
      host();
      has_returned = true;
      sc_core::sc_pause();
    });
    sc_core::sc_start(1, sc_core::SC_MS);
    EXPECT_TRUE(has_returned);
  }

  /// Each warp loads a line that no cache has, and stores it.
  uint64_t cycles_of_misses(uint32_t warps) {
    return gpu.launch(module, "scale", {.block = {32 * warps}}, {gpu.allocate(128 * warps), 2.0F})
        .count("cycles");
  }

  SimulationContext context;
  GpuModule guest{"gpu", small_gpu().set("l2.slices", 1).set("l2.size", "4KiB")};
  Target target{"target"};
  Gpu& gpu = guest.gpu();
  const Module module = gpu.load_text(kKernels);
};

TEST_F(BaseProtocol, EveryWayToRespondAfterFortyNanosecondsTakesFortyCycles) {
  simulate([&] {
    const uint64_t expected = cycles_of_misses(1) + 40;
    complete_after(40);
    EXPECT_EQ(cycles_of_misses(1), expected) << "early completion";
    respond_after(40);
    EXPECT_EQ(cycles_of_misses(1), expected) << "no END_REQ";

    target.take = [&](Payload& payload, tlm::tlm_phase& phase, sc_time& delay) {
      later(delay + ns(10), [&] { target.send(payload, tlm::BEGIN_RESP, ns(30)); });
      phase = tlm::END_REQ;
      return tlm::TLM_UPDATED;
    };
    EXPECT_EQ(cycles_of_misses(1), expected) << "END_REQ on the return path, and a delay";
    EXPECT_EQ(target.response_ends, 0U);

    target.take = [&](Payload&, tlm::tlm_phase& phase, sc_time& delay) {
      delay += ns(40);
      phase = tlm::BEGIN_RESP;
      return tlm::TLM_UPDATED;
    };
    EXPECT_EQ(cycles_of_misses(1), expected) << "BEGIN_RESP on the return path";
    EXPECT_EQ(target.response_ends, 1U);

    target.take = [&](Payload& payload, tlm::tlm_phase& phase, sc_time& delay) {
      later(delay + ns(40), [&] { target.send(payload, tlm::BEGIN_RESP); });
      phase = kDecoding;
      return tlm::TLM_UPDATED;
    };
    EXPECT_EQ(cycles_of_misses(1), expected) << "an ignorable phase on the return path";
  });
}

TEST_F(BaseProtocol, AnIgnorablePhaseDoesNotEndARequest) {
  unsigned open = 0;
  simulate([&] {
    target.take = [&](Payload& payload, tlm::tlm_phase&, sc_time& delay) {
      EXPECT_EQ(++open, 1U) << "the exclusion rule";
      later(delay + ns(1), [&] { EXPECT_EQ(target.send(payload, kDecoding), tlm::TLM_ACCEPTED); });
      later(delay + ns(100), [&] {
        --open;
        target.send(payload, tlm::END_REQ);
      });
      later(delay + ns(150), [&] { target.send(payload, tlm::BEGIN_RESP); });
      return tlm::TLM_ACCEPTED;
    };
    cycles_of_misses(4);
    EXPECT_EQ(target.requests, 4U);
  });
}

TEST_F(BaseProtocol, APayloadThatTheTargetKeepsIsNotUsedAgain) {
  std::set<Payload*> kept;
  simulate([&] {
    target.take = [&](Payload& payload, tlm::tlm_phase&, sc_time&) {
      payload.acquire();
      kept.insert(&payload);
      return tlm::TLM_COMPLETED;
    };
    cycles_of_misses(4);
    EXPECT_EQ(kept.size(), 4U);
    for (Payload* payload : kept) payload->release();
  });
}

TEST_F(BaseProtocol, AnErrorFromTheTargetsOwnProcessIsAFaultOfTheLaunch) {
  simulate([&] {
    respond_after(40);
    target.status = tlm::TLM_ADDRESS_ERROR_RESPONSE;
    const std::string message = message_of<KernelFault>([&] { cycles_of_misses(1); });
    EXPECT_EQ(message, fmt::format("DRAM channel 0 answered TLM_ADDRESS_ERROR_RESPONSE to a read "
                                   "of 128 bytes at {:#x}",
                                   target.last_address));
    EXPECT_THAT(gpu.record(), HasSubstr(message));
    sc_core::wait(ns(1000));
  });
}

TEST_F(BaseProtocol, SoIsOneOnTheReturnPathWithNoStatusSet) {
  simulate([&] {
    target.status = tlm::TLM_INCOMPLETE_RESPONSE;
    EXPECT_THAT(message_of<KernelFault>([&] { cycles_of_misses(4); }),
                AllOf(HasSubstr("TLM_INCOMPLETE_RESPONSE"), HasSubstr(" at 0x")));
  });
}

TEST_F(BaseProtocol, WaitingForTheTargetBetweenLaunchesCostsTheNextNothing) {
  simulate([&] {
    const uint64_t expected = cycles_of_misses(1);
    // Stores push dirty lines out of the L2, until one is in flight when its launch ends.
    Payload* held = nullptr;
    target.take = [&](Payload& payload, tlm::tlm_phase&, sc_time&) {
      if (payload.is_read() || held != nullptr) return tlm::TLM_COMPLETED;
      held = &payload;
      return tlm::TLM_ACCEPTED;
    };
    while (held == nullptr) gpu.launch(module, "fill", kOneWarp, {gpu.allocate(128)});
    sc_core::wait(ns(50'000));
    target.send(*held, tlm::BEGIN_RESP);
    EXPECT_LT(cycles_of_misses(1), expected + 1000);
  });
}

}  // namespace
}  // namespace heddle::test
