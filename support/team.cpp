#include "support/team.hpp"

#include <algorithm>
#include <system_error>
#include <utility>

#include "support/own_threads.hpp"

namespace heddle {
namespace {

using namespace std::chrono_literals;

/// Waking from sleep takes about as long as the gap between two jobs, so it first looks on for a
/// while, giving its core to whoever wants it.
template <class Condition>
uint32_t wait_for(const std::atomic<uint32_t>& word, const Condition& is_met) {
  constexpr auto kPatience = 200us;
  const auto start = std::chrono::steady_clock::now();
  for (;;) {
    const uint32_t value = word.load();
    if (is_met(value)) return value;
    if (std::chrono::steady_clock::now() - start < kPatience) {
      std::this_thread::yield();
    } else {
      word.wait(value);
    }
  }
}

}  // namespace

Team::~Team() {
  job_ = nullptr;
  ++round_;
  round_.notify_all();
  helpers_.clear();
}

bool Team::should_share(bool is_large) {
  if (threads_.count == 1 || threads_.always_share_work) return threads_.count > 1;
  if (!is_large) return false;
  if (!std::exchange(has_counted_cores_, true)) {
    threads_.count = std::min(threads_.count, usable_cores());
  }
  return threads_.count > 1 && Clock::now() >= rests_until_;
}

void Team::start_helpers() {
  try {
    while (helpers_.size() + 1 < threads_.count)
      helpers_.push_back(start_own_thread(
          [this, number = helpers_.size() + 1](const std::stop_token&) { help(number); }));
  } catch (const std::system_error&) {
    threads_.count = helpers_.size() + 1;  // The host allows no more.
  }
}

void Team::run(const Job& job) {
  if (helpers_.size() + 1 < threads_.count) start_helpers();
  const Clock::time_point start = Clock::now();
  job_ = &job;
  ++round_;
  round_.notify_all();
  job(0);
  const Clock::time_point done = Clock::now();
  ++round_;
  wait_for(busy_, [](uint32_t busy) { return busy == 0; });
  review(done - start, Clock::now() - done);
}

void Team::help(unsigned number) {
  for (uint32_t seen = 0;;) {
    seen = wait_for(round_, [&](uint32_t round) { return round != seen && round % 2 == 1; });
    ++busy_;
    const bool is_in_time = round_ == seen;
    if (is_in_time && job_ == nullptr) return;
    if (is_in_time) (*job_)(number);
    if (--busy_ == 0) busy_.notify_one();
  }
}

void Team::review(Clock::duration worked, Clock::duration waited) {
  constexpr Clock::duration kPeriod = 50ms;
  constexpr Clock::duration kLongestRest = 2s;
  worked_ += worked;
  waited_ += waited;
  if (worked_ + waited_ < kPeriod) return;
  const bool is_held_up = waited_ > worked_;
  rest_ = is_held_up ? std::clamp(2 * rest_, kPeriod, kLongestRest) : rest_ / 2;
  if (is_held_up) rests_until_ = Clock::now() + rest_;
  worked_ = waited_ = {};
}

}  // namespace heddle
