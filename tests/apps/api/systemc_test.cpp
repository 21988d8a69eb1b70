// The GPU as a guest in a user's simulation, which has a free-running clock of its own.
#define SC_INCLUDE_DYNAMIC_PROCESSES
#include <tlm_utils/simple_target_socket.h>

#include <heddle/systemc.hpp>

#include "modules/base/simulation_context.hpp"
#include "tests/apps/api/kernels.hpp"

namespace heddle::test {
namespace {

using sc_core::SC_NS;
using sc_core::sc_time;
using sc_core::sc_time_stamp;
using testing::HasSubstr;

struct Platform : sc_core::sc_module {
  explicit Platform(const sc_core::sc_module_name& module_name) : sc_module(module_name) {
    memory.register_b_transport(this, &Platform::serve);
    guest.dram[0].bind(memory);
  }

  void serve(tlm::tlm_generic_payload& payload, sc_time& delay) {
    bytes += payload.get_data_length();
    delay += latency;
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
  }

  GpuModule guest{"gpu", small_gpu()};
  tlm_utils::simple_target_socket<Platform> memory{"memory"};
  sc_time latency;
  uint64_t bytes = 0;
};

class Guest : public testing::Test {
 protected:
  /// Runs each host in a thread of its own, until all have returned.
  void simulate(const std::vector<std::function<void()>>& hosts) {
    size_t running = hosts.size();
    for (const auto& host : hosts) {
      sc_core::sc_spawn([&] {
        host();
        if (--running == 0) sc_core::sc_pause();
      });
    }
    sc_core::sc_spawn([this] {
      for (;; ++ticks) sc_core::wait(1, SC_NS);
    });
    sc_core::sc_start(1, sc_core::SC_MS);
    EXPECT_EQ(running, 0U);
  }

  /// One load of a line that no cache has, and a store.
  uint64_t cycles_of_a_miss() {
    return gpu.launch(module, "scale", kOneWarp, {gpu.allocate(128), 2.0F}).count("cycles");
  }

  SimulationContext context;
  Platform platform{"platform"};
  Gpu& gpu = platform.guest.gpu();
  const Module module = gpu.load_text(kKernels);
  uint64_t ticks = 0;
};

TEST_F(Guest, TheUsersMemoryDecidesTheLatencyToTheCycle) {
  simulate({[&] {
    cycles_of_a_miss();  // Warms the constant cache.
    platform.bytes = 0;
    const uint64_t at_once = cycles_of_a_miss();
    // The longest outlasts many of the looks that the device takes for a deadlock.
    for (const unsigned latency : {1, 100, 20'000}) {
      platform.latency = sc_time(latency, SC_NS);
      EXPECT_EQ(cycles_of_a_miss(), at_once + latency);
    }
    EXPECT_EQ(platform.bytes, 4U * 128);
  }});
}

TEST_F(Guest, ALaunchTakesItsCyclesOfTheUsersTimeWheneverItStarts) {
  platform.latency = sc_time(50, SC_NS);
  simulate({[&] {
    cycles_of_a_miss();
    const uint64_t expected = cycles_of_a_miss();
    for (const double pause : {0.0, 0.3, 7.0, 12345.678}) {
      sc_core::wait(pause, SC_NS);
      const sc_time start = sc_time::from_value(sc_time_stamp().value());
      const uint64_t first_tick = ticks;
      EXPECT_EQ(cycles_of_a_miss(), expected) << pause;
      EXPECT_EQ(sc_time_stamp() - start, sc_time(expected, SC_NS)) << pause;
      EXPECT_NEAR(ticks - first_tick, expected, 1) << pause;
    }
  }});
}

TEST_F(Guest, LaunchesOfTwoThreadsTakeTurns) {
  uint64_t cycles = 0;
  const auto host = [&] {
    const uint64_t own = cycles_of_a_miss();
    cycles += own;
  };
  simulate({host, host});
  EXPECT_EQ(sc_time_stamp(), sc_time(cycles, SC_NS));
}

TEST_F(Guest, ADeadlockIsFoundWhileTheUsersClockRunsOn) {
  simulate({[&] {
    EXPECT_THAT(message_of<KernelFault>([&] { gpu.launch(module, "stuck", {.block = {32}}); }),
                HasSubstr("deadlock"));
    EXPECT_THAT(message_of([&] { cycles_of_a_miss(); }), HasSubstr("did not finish"));
    sc_core::wait(100, SC_NS);
  }});
}

TEST_F(Guest, AGpuOfItsOwnLeavesTheUsersSimulationAlone) {
  const auto side_run = [] {
    Gpu own(Config("minimal"));
    own.launch(own.load_text(kKernels), "count", kOneWarp);
  };
  side_run();
  simulate({[&] {
    sc_core::wait(5, SC_NS);
    side_run();
    const uint64_t cycles = cycles_of_a_miss();
    EXPECT_EQ(sc_time_stamp(), sc_time(5 + cycles, SC_NS));
  }});
}

TEST_F(Guest, MisuseIsNamed) {
  EXPECT_THAT(message_of([&] { cycles_of_a_miss(); }), HasSubstr("from an SC_THREAD"));
  EXPECT_THAT(message_of([] { const GpuModule flat("flat", Config("minimal")); }),
              HasSubstr("memory.model: hierarchy"));
}

TEST(GuestTime, ACoarseResolutionIsRefused) {
  const SimulationContext context;
  sc_core::sc_set_time_resolution(1, SC_NS);
  EXPECT_THAT(message_of([] { const GpuModule coarse("gpu", small_gpu()); }),
              HasSubstr("finer time resolution"));
}

}  // namespace
}  // namespace heddle::test
