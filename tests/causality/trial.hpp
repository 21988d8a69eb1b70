// One launch on one machine, run in every way that the simulator has. How a machine is simulated
// must change nothing that a user can see.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <ostream>
#include <random>
#include <string>
#include <vector>

#include "tests/harness/gpu.hpp"

namespace heddle {

inline void PrintTo(Timing timing, std::ostream* out) {
  *out << (timing == Timing::timed ? "timed" : "functional");
}

}  // namespace heddle

namespace heddle::test {

/// Seeded choices. `--gtest_random_seed=N` turns all of them into others, for a longer search.
class Dice {
 public:
  explicit Dice(uint32_t seed);

  uint32_t below(size_t bound) { return engine_() % bound; }
  bool one_in(unsigned count) { return below(count) == 0; }
  const char* pick(std::initializer_list<const char*> values) {
    return values.begin()[below(values.size())];
  }

 private:
  std::mt19937 engine_;
};

/// Blocks of up to 64 threads that are resident together on any random_machine().
inline constexpr unsigned kResidentBlocks = 8;

/// Several SMs with small caches, short queues and uneven latencies. One in four has flat memory.
/// Its clock ticks every nanosecond, so nanosleep counts cycles.
Settings random_machine(Dice& dice);

/// The kernel's first parameter points to `words` zeroed words.
struct Trial {
  std::string ptx;
  Settings machine;
  Shape shape;
  size_t words = 1024;
  Timing timing = Timing::timed;
  unsigned launches = 1;  ///< Each meets the memory and the caches that the last one left.
  bool sanitize = false;
  Cycle max_cycles = 20'000'000;  ///< Keeps a failing test short.
};

/// A way to simulate.
struct Way {
  Settings settings{};
  unsigned threads = 1;
  bool observed = false;
};

struct Outcome {
  std::vector<uint32_t> memory;
  std::string output;
  std::optional<Fault> fault;
  std::vector<Finding> findings;
  /// All that the launches' records are made from, by name.
  std::map<std::string, std::string> record;
  /// A line for each call of an observer, in the order of the calls.
  std::vector<std::string> events;
};

Outcome run(const Trial& trial, const Way& way = {});

/// Fails the test unless every way gives the same outcome, which it returns.
Outcome run_every_way(const Trial& trial);

/// The trial's machine and shape as options of `heddle run`, and its kernel.
std::string describe(const Trial& trial);

std::string replaced(std::string text, std::string_view word, const std::string& by);

/// PTX for a barrier across the grid that counts arrivals in the word at %rd0. It keeps the count
/// that it waits for in %r60, which must start as zero, and uses %r61-62 and %p14-15.
std::string grid_barrier(const std::string& label, Dice& dice);

}  // namespace heddle::test
