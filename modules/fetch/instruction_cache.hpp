// The tags of one scheduler's instruction cache: set-associative, least recently used out first.
#pragma once

#include <cstdint>
#include <heddle/arena.hpp>

#include "arch/program/types.hpp"

namespace heddle {

class InstructionCache {
 public:
  InstructionCache(unsigned sets, unsigned ways) : sets_(sets), ways_(ways) {}

  /// Whether the line is there. A hit makes it the most recently used.
  bool look_up(Address line_address) { return line_address == latest_ || search(line_address); }
  void fill(Address line_address);

 private:
  bool search(Address line_address);
  Address* set_of(Address line_address);

  unsigned sets_;
  unsigned ways_;
  Address latest_ = ~Address{0};  ///< Most look-ups repeat the one before.
  /// Each set in order of use, the latest first. Made by the first fill, since most SMs of a small
  /// run stay idle.
  ArenaVector<Address> lines_;
};

}  // namespace heddle
