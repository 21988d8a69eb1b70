// The part of a launch that one SM runs, or one host thread of an untimed run. It holds all that
// running blocks write apart from their own state, so that shares can run side by side.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "arch/state/grid.hpp"
#include "arch/state/late_effect.hpp"

namespace heddle {

class MemoryPort;
class Touches;

class GridShare {
 public:
  explicit GridShare(Grid& whole);
  GridShare(const GridShare&) = delete;
  GridShare& operator=(const GridShare&) = delete;

  /// Whether the finding is new to the launch, as far as this share knows. It needs no message.
  bool is_new(const Finding& finding) const;
  void report(Finding finding);
  void print(std::string text);

  /// Passes the shares' findings and output on to the launch, by time and then in the order given.
  static void publish(std::span<GridShare* const> shares);

  Grid& grid;
  /// Its way to global memory. Without one, accesses take effect there at once.
  MemoryPort* port = nullptr;
  Touches* touches = nullptr;  ///< Where an untimed run lists them, if it does.
  bool is_timed = false;       ///< Operations may have late effects.
  Cycle now = 0;               ///< By the clock of whoever runs it.
  Profile profile;
  LateEffects late;
  /// By warp, the special rows that vary by lane. They are the same in every block.
  std::vector<ArenaVector<Word>> lane_rows;
  /// Where each lane goes after the jump, call or return in hand.
  std::array<Pc, kMaxLanes> targets{};

 private:
  template <class Item>
  struct Dated {
    Cycle time;
    Item item;
  };

  template <class Item>
  static std::vector<Dated<Item>> collect(std::span<GridShare* const> shares,
                                          std::vector<Dated<Item>> GridShare::* list);

  std::vector<Dated<Finding>> findings_;
  std::vector<Dated<std::string>> output_;
};

}  // namespace heddle
