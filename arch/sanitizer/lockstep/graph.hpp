// A program's control flow, through its calls, and what can be traced along it.
#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "arch/program/program.hpp"

namespace heddle::lockstep {

class Graph {
 public:
  enum class Direction : uint8_t { forward, backward };

  explicit Graph(const Program& program);

  const Program& program() const { return program_; }
  std::span<const Pc> neighbours(Pc pc, Direction direction) const {
    return direction == Direction::forward ? successors_[pc] : predecessors_[pc];
  }

  // A stretch is a path on which no barrier or collective gathers the whole warp.

  /// By Pc, the union of the `marks` of all operations from which a stretch in that direction
  /// leads there.
  std::vector<uint8_t> spread(const std::vector<uint8_t>& marks, Direction direction) const;
  /// Whether a stretch leads from one operation to the other.
  bool leads_to(Pc from, Pc to) const;

 private:
  void add_edge(Pc from, Pc to);
  void add_calls();

  const Program& program_;
  std::vector<std::vector<Pc>> successors_;
  std::vector<std::vector<Pc>> predecessors_;
  mutable std::unordered_map<Pc, std::vector<uint8_t>> reached_;
};

}  // namespace heddle::lockstep
