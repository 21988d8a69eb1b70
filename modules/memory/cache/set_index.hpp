// A cache's index function: which set holds a line.
//
// Each function permutes the sets within every aligned round of as many lines, so a contiguous
// range fills them evenly. xor and polynomial are defined for 2^k sets. With any other number they
// mix the k low bits of the set, where 2^k is the largest power of two that divides it.
#pragma once

#include <heddle/parameter.hpp>
#include <string_view>
#include <vector>

#include "modules/memory/common/spread.hpp"
#include "modules/memory/messages/line_request.hpp"

namespace heddle {

class SetIndex {
 public:
  /// The values of a parameter that chooses the function.
  static std::vector<Choice> choices();

  /// It starts with one set.
  explicit SetIndex(std::string_view function = "hash");

  uint32_t sets() const { return spread_.buckets(); }
  void resize(uint32_t sets);

  uint32_t operator()(Line line) const {
    if (function_ == Function::hash) [[likely]] {
      return spread_(line).bucket;
    }
    return mix_bits(line);
  }

 private:
  enum class Function : uint8_t { hash, modulo, bitwise_xor, polynomial };

  [[gnu::pure]] uint32_t mix_bits(Line line) const;

  Function function_;
  Spread spread_;
  uint32_t polynomial_ = 1;  ///< Bit i is the coefficient of x^i.
};

}  // namespace heddle
