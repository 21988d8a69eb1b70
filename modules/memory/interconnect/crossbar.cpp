#include "modules/memory/interconnect/crossbar.hpp"

#include <algorithm>

namespace heddle {
namespace {

const IntegerParameter kLatency{"interconnect.latency",
                                80,
                                {1, 100000},
                                "cycles",
                                "The time from an SM to an L2 slice, and again on the way back"};
const IntegerParameter kFlitBytes{"interconnect.flit_bytes",
                                  32,
                                  {4, 256, IntegerParameter::kPowerOfTwo},
                                  "bytes",
                                  "What each port moves in a cycle"};
const IntegerParameter kQueue{"interconnect.queue",
                              32,
                              {1, 4096},
                              "flits",
                              "The backlog at which an output refuses messages. Each link also "
                              "buffers this many messages beyond those on its wires"};

}  // namespace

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
      flit_shift_(std::countr_zero(config()[kFlitBytes])),
      queue_flits_(config()[kQueue]),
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
  output_free_at_.resize(outputs.count());
}

void Crossbar::tick(Cycle now) {
  const unsigned first = first_input_;
  wrapped_.clear();
  inputs.for_each_ready(now, [&](unsigned input, const Link<LineRequest>& /*link*/) {
    if (input < first) {
      wrapped_.push_back(input);
    } else {
      forward(input, now);
    }
  });
  for (const unsigned input : wrapped_) forward(input, now);
}

void Crossbar::forward(unsigned input, Cycle now) {
  InputState& state = input_states_[input];
  if (now < state.free_at) {
    wake_at(state.free_at);
    return;
  }
  Link<LineRequest>& link = inputs[input];
  const bool was_blocked = state.blocked_on != kNoOutput;
  unsigned output = state.blocked_on;
  if (!was_blocked) {
    output = direction_ == Direction::replies ? link.front().sm
                                              : interleaving_.slice_of(link.front().line);
    state.blocked_since = now;
  }
  if (!has_room(output, now)) {
    state.blocked_on = output;
    return;
  }

  const LineRequest message = link.pop(now);
  const unsigned flits = flits_of(message);
  Cycle& output_free_at = output_free_at_[output];
  output_free_at = std::max(output_free_at, now) + flits;
  outputs[output].push(now, message, output_free_at - 1 - now);
  state.free_at = now + flits;
  state.blocked_on = kNoOutput;
  if (link.ready(now)) wake_at(state.free_at);

  // Whoever has just won a contested output goes to the back of the line.
  if (was_blocked) first_input_ = input + 1;
  ++messages_;
  flits_ += flits;
  blocked_cycles_ += now - state.blocked_since;
}

bool Crossbar::has_room(unsigned output, Cycle now) {
  if (output_free_at_[output] < now + queue_flits_) return outputs[output].can_push(now);
  wake_at(output_free_at_[output] - queue_flits_ + 1);
  return false;
}

unsigned Crossbar::flits_of(const LineRequest& message) const {
  const unsigned bytes = sector_count(message.sectors) * kSectorBytes;
  const unsigned data_flits = (bytes + (1U << flit_shift_) - 1) >> flit_shift_;
  if (direction_ == Direction::requests) return 1 + (message.writes() ? data_flits : 0);
  return message.returns_data() ? std::max(data_flits, 1U) : 1;
}

void Crossbar::end_launch(Cycle now) {
  for (InputState& state : input_states_) {
    if (state.blocked_on == kNoOutput) continue;
    blocked_cycles_ += now - state.blocked_since;
    state.blocked_since = now;
  }
}

}  // namespace heddle
