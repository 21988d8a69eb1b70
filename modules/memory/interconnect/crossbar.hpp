// One direction of the network between the SMs and the L2 slices: a crossbar with a queue at each
// output.
//
// Every port moves one flit a cycle. A message's data takes as many flits as it needs, and a
// request has one more for its address; a reply without data has one. A message leaves its output
// with its last flit. Inputs take turns, and one whose message finds its output's queue full holds
// up those behind it. The wires' latency is in the links on the SMs' side.
#pragma once

#include <vector>

#include "modules/base/port.hpp"
#include "modules/memory/common/interleaving.hpp"

namespace heddle {

class Crossbar : public Unit {
 public:
  enum class Direction : uint8_t { requests, replies };

  /// For a link between an SM and the crossbar, either way.
  static LinkTiming sm_link(const Config& config);
  /// For a link between a slice and the crossbar.
  static LinkTiming slice_link(const Config& config, Cycle latency);

  Crossbar(const sc_core::sc_module_name& module_name, const Site& site, Direction direction);

  void tick(Cycle now) override;
  void end_launch(Cycle now) override;

  Inputs<LineRequest> inputs{"inputs"};
  Outputs<LineRequest> outputs{"outputs"};

 private:
  static constexpr unsigned kNoOutput = ~0U;

  struct InputState {
    Cycle free_at = 0;
    Cycle blocked_since = 0;
    unsigned blocked_on = kNoOutput;  ///< The output that refused its oldest message.
  };

  void end_of_elaboration() override;
  void forward(unsigned input, Cycle now);
  bool has_room(unsigned output, Cycle now);
  unsigned flits_of(const LineRequest& message) const;

  const Direction direction_;
  const Interleaving interleaving_;
  const unsigned flit_shift_;
  const Cycle queue_flits_;

  std::vector<InputState> input_states_;
  std::vector<Cycle> output_free_at_;
  std::vector<unsigned> wrapped_;  ///< Ready inputs whose turn comes after the highest one's.
  unsigned first_input_ = 0;

  Counter messages_;
  Counter flits_;
  Counter blocked_cycles_;
};

}  // namespace heddle
