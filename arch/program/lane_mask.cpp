#include <heddle/lane_mask.hpp>

namespace heddle {

std::string LaneMask::to_binary(unsigned width) const {
  std::string digits;
  for (unsigned lane = width; lane-- > 0;) digits += has(lane) ? '1' : '0';
  return digits;
}

std::string LaneMask::to_ranges() const {
  std::string text;
  for (LaneMask rest = *this; rest.any();) {
    const unsigned from = rest.lowest();
    const unsigned length = std::countr_one(rest.bits_ >> from);
    text += (text.empty() ? "" : ", ") + std::to_string(from);
    if (length > 1) text += "-" + std::to_string(from + length - 1);
    rest -= first(length) << from;
  }
  return text;
}

}  // namespace heddle
