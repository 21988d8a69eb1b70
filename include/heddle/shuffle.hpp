// shuffle.topology: what a pattern of lanes costs on a shuffle network, and what that costs to
// build.
#pragma once

#include <heddle/lane_mask.hpp>
#include <heddle/policy.hpp>
#include <span>

namespace heddle {

struct NetworkSize {
  unsigned width;  ///< Lanes that it connects: the larger of the two warp widths.
  unsigned lanes;  ///< Words that it moves in a cycle; at most `width`.

  static NetworkSize of(const Config& config);
  /// The cycles that it takes to move one word for every lane.
  unsigned beats() const { return width / lanes; }
};

/// Each lane of `readers` takes the word of the lane that `sources` names.
struct LanePattern {
  LaneMask readers;
  std::span<const uint8_t> sources;
  Requester who{};  ///< Nobody, when the unit asks what the identity costs.
  Cycle cycle = 0;
};

/// Each shuffle unit has an instance of its own.
class ShuffleTopology : public Policy {
 public:
  explicit ShuffleTopology(const Config& config) : size_(NetworkSize::of(config)) {}

  /// The cycles for which the pattern occupies the network; at least 1.
  virtual unsigned passes(const LanePattern& pattern) const = 0;
  /// How many times a word pays latency.shuffle.
  virtual unsigned trips() const { return 1; }
  /// Switches one word wide, as a measure of area.
  virtual uint64_t crosspoints() const = 0;

 protected:
  const NetworkSize size_;
};

}  // namespace heddle
