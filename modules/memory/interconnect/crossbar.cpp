#include "modules/memory/interconnect/crossbar.hpp"

#include <algorithm>
#include <utility>

#include "modules/messages/machine.hpp"

namespace heddle {
namespace {

const IntegerParameter kLatency{"interconnect.latency",
                                80,
                                {1, 100000},
                                "cycles",
                                "The time from an SM to an L2 slice, and again on the way back"};
const IntegerParameter kRequestFlitBytes{"interconnect.request_flit_bytes",
                                         32,
                                         {4, 256, IntegerParameter::kPowerOfTwo},
                                         "bytes",
                                         "The data that each port moves towards L2 in a cycle"};
const IntegerParameter kReplyFlitBytes{"interconnect.reply_flit_bytes",
                                       64,
                                       {4, 256, IntegerParameter::kPowerOfTwo},
                                       "bytes",
                                       "The data that each port moves towards the SMs in a cycle"};
const IntegerParameter kQueue{"interconnect.queue",
                              32,
                              {1, 4096},
                              "flits",
                              "The backlog at which an output refuses messages. Each link also "
                              "buffers this many messages beyond those on its wires"};
const IntegerParameter kGroupSms{
    "group_cache.sms",
    0,
    {0, 1024},
    "SMs",
    "The most that share one such cache. With 0 there is none, and each SM reads L2 by itself"};

}  // namespace

unsigned Crossbar::groups(const Config& config) {
  return config[kGroupSms] == 0 ? 0 : ceil_div(config[kSmCount], config[kGroupSms]);
}

LinkTiming Crossbar::sm_link(const Config& config) {
  // A slot is taken until its credit has come back.
  return {config[kLatency], static_cast<uint32_t>(2 * config[kLatency] + config[kQueue])};
}

LinkTiming Crossbar::slice_link(const Config& config, Cycle latency) {
  return {latency, static_cast<uint32_t>(latency + config[kQueue])};
}

Crossbar::Crossbar(const sc_core::sc_module_name& module_name, const Site& site,
                   Direction direction)
    : Unit(module_name, site, direction == Direction::requests ? Stage::execute : Stage::result),
      direction_(direction),
      interleaving_(config()),
      flit_shift_(std::countr_zero(
          config()[direction == Direction::requests ? kRequestFlitBytes : kReplyFlitBytes])),
      queue_flits_(config()[kQueue]),
      groups_(groups(config())),
      messages_(counters(),
                direction == Direction::requests ? "interconnect.requests" : "interconnect.replies",
                "messages", "Messages that crossed the interconnect in this direction"),
      flits_(counters(),
             direction == Direction::requests ? "interconnect.request_flits"
                                              : "interconnect.reply_flits",
             "flits", "Flits that crossed the interconnect in this direction"),
      blocked_cycles_(counters(),
                      direction == Direction::requests ? "interconnect.stalls.slice_queue"
                                                       : "interconnect.stalls.sm_queue",
                      "cycles", "Time that inputs waited for room in such an output's queue") {}

void Crossbar::end_of_elaboration() {
  input_states_.resize(inputs.count());
  output_states_.resize(outputs.count());
  calendar_.resize(ceil_div(inputs.count(), 64) * kCalendarCycles);
}

[[gnu::flatten]] void Crossbar::tick(Cycle now) {
  std::erase_if(contested_, [&](unsigned output) { return serve_waiters(output, now); });
  inputs.for_each_pushed([&](unsigned input) {
    if (input_states_[input].is_idle) plan(input, now);
  });
  for (unsigned first = 0; first < inputs.count(); first += 64) {
    uint64_t& due = calendar_[first / 64 * kCalendarCycles + now % kCalendarCycles];
    for (const unsigned bit : SetBits(std::exchange(due, 0))) offer(first + bit, now);
  }
}

void Crossbar::plan(unsigned input, Cycle now) {
  InputState& from = input_states_[input];
  const Link<LineRequest>& link = inputs[input];
  from.is_idle = link.empty();
  if (from.is_idle) return;
  const Cycle cycle = std::max(link.arrival(), from.free_at);
  calendar_[input / 64 * kCalendarCycles + cycle % kCalendarCycles] |= uint64_t{1} << input % 64;
  // The link wakes the crossbar when a message arrives.
  alarm().set_soon_if(from.free_at > now && from.free_at == cycle, cycle);
}

bool Crossbar::serve_waiters(unsigned output, Cycle now) {
  unsigned& first = output_states_[output].first_waiter;
  while (first != kNone && has_room(output, now)) {
    InputState& waiter = input_states_[first];
    bill(inputs[first].front().account);
    blocked_cycles_ += now - std::exchange(waiter.waiting_since, kNever);
    forward(first, output, now);
    first = std::exchange(waiter.next_waiter, kNone);
  }
  return first == kNone;
}

void Crossbar::offer(unsigned input, Cycle now) {
  InputState& from = input_states_[input];
  if (!inputs[input].ready(now)) [[unlikely]] {
    return plan(input, now);  // It is due in a later turn of the calendar.
  }
  const unsigned output = output_for(inputs[input].front());
  OutputState& to = output_states_[output];
  if (to.first_waiter != kNone) {
    input_states_[to.last_waiter].next_waiter = input;
  } else if (has_room(output, now)) {
    forward(input, output, now);
    return;
  } else {
    to.first_waiter = input;
    contested_.push_back(output);
  }
  to.last_waiter = input;
  from.waiting_since = now;
}

/// Consecutive SMs are in different groups, as they are in different GPCs.
unsigned Crossbar::output_for(const LineRequest& message) const {
  if (direction_ == Direction::replies)
    return message.kind == RequestKind::group ? message.sm % groups_ : groups_ + message.sm;
  if (message.kind == RequestKind::uniform && groups_ != 0)
    return interleaving_.slices() + message.sm % groups_;
  return interleaving_.entry_for(message.line, message.sm);
}

bool Crossbar::has_room(unsigned output, Cycle now) {
  const Cycle free_at = output_states_[output].free_at;
  if (free_at < now + queue_flits_) return outputs[output].can_push(now);
  wake_from_tick(now, free_at - queue_flits_ + 1);
  return false;
}

void Crossbar::forward(unsigned input, unsigned output, Cycle now) {
  Link<LineRequest>& link = inputs[input];
  const LineRequest& message = link.front();
  bill(message.account);
  const unsigned flits = flits_of(message);
  Cycle& output_free_at = output_states_[output].free_at;
  output_free_at = std::max(output_free_at, now) + flits;
  outputs[output].push(now, message, output_free_at - 1 - now);
  link.pop(now);
  input_states_[input].free_at = now + flits;
  plan(input, now);
  ++messages_;
  flits_ += flits;
}

unsigned Crossbar::flits_of(const LineRequest& message) const {
  const unsigned bytes = sector_count(message.sectors) * kSectorBytes;
  const bool has_data =
      direction_ == Direction::requests ? message.writes() : message.returns_data();
  return has_data && bytes != 0 ? ((bytes - 1) >> flit_shift_) + 1 : 1;
}

void Crossbar::end_launch(Cycle now) {
  for (InputState& state : input_states_) {
    if (state.waiting_since == kNever) continue;
    blocked_cycles_ += now - std::exchange(state.waiting_since, now);
  }
}

}  // namespace heddle
