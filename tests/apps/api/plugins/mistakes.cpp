// A plug-in that makes the mistake that the variable MISTAKE names, or else adds nothing.
#include <cstdlib>
#include <heddle/plugin.hpp>
#include <stdexcept>
#include <string_view>

namespace {

struct PastTheEnd final : heddle::WarpScheduler {
  size_t pick(const heddle::ReadyWarps& ready) override { return ready.size(); }
};

struct Throwing final : heddle::Observer {
  void instruction(const heddle::InstructionEvent& /*event*/) override {
    throw std::runtime_error("the disk is full");
  }
};

bool make_mistake(std::string_view mistake) {
  using Scheduler = heddle::AddScheduler<PastTheEnd>;
  if (mistake == "taken_name") const Scheduler added("gto", "");
  if (mistake == "odd_name") const Scheduler added("a: b", "");
  if (mistake == "bad_pick") const Scheduler added("bad", "");
  if (mistake == "taken_key") const heddle::IntegerParameter added("warp.width", 1, 1, 2, "");
  if (mistake == "odd_key") const heddle::IntegerParameter added("warp", 1, 1, 2, "");
  if (mistake == "bad_default") const heddle::IntegerParameter added("my.key", 3, 1, 2, "");
  if (mistake == "throwing_observer") const heddle::AddObserver<Throwing> added;
  if (mistake == "throwing_load") throw std::runtime_error("cannot open the log");
  return true;
}

const char* const kMistake = std::getenv("MISTAKE");
const bool kMade = make_mistake(kMistake != nullptr ? kMistake : "");

}  // namespace
