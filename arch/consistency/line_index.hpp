// Remembers a value for each line, until another line takes its slot.
#pragma once

#include <bit>
#include <vector>

#include "arch/consistency/line_patch.hpp"

namespace heddle {

template <class Value>
class LineIndex {
 public:
  /// If it has to grow, it forgets everything.
  void reserve(size_t lines) {
    if (lines > slots_.size()) slots_.assign(std::bit_ceil(2 * lines), Value{});
  }

  /// Neighbouring lines get neighbouring slots, but buffers start anywhere.
  Value& operator[](Line line) {
    return slots_[(line + (fibonacci_hash(line >> 10) >> 32)) & (slots_.size() - 1)];
  }

 private:
  std::vector<Value> slots_;
};

}  // namespace heddle
