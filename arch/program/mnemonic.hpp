// The opcode and modifiers of an instruction as written, for analyses that need more than an
// Operation keeps. It parses text, so look each instruction up once.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "arch/program/program.hpp"

namespace heddle {

class Mnemonic {
 public:
  explicit Mnemonic(const Instruction& instruction) {
    std::string_view text = instruction.text;
    if (text.starts_with('@')) {
      text.remove_prefix(std::min(text.find(' ', text.find_first_not_of("@! ")), text.size() - 1));
      text.remove_prefix(1);
    }
    text = text.substr(0, text.find_first_of(" ({["));
    for (size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
      end = std::min(text.find('.', start), text.size());
      parts_.push_back(text.substr(start, end - start));
    }
  }

  std::string_view opcode() const { return parts_.front(); }
  /// The opcode, then the modifiers without their dots.
  const std::vector<std::string_view>& parts() const { return parts_; }
  bool has(std::string_view part) const { return std::ranges::find(parts_, part) != parts_.end(); }

 private:
  std::vector<std::string_view> parts_;
};

}  // namespace heddle
