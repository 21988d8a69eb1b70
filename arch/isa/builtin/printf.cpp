#include "arch/isa/builtin/printf.hpp"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <heddle/bits.hpp>
#include <string_view>

namespace heddle::isa {
namespace {

/// CUDA's whole output buffer is 1 MiB, so no field can be wider.
constexpr int kMaxField = 1 << 20;

class Formatter {
 public:
  Formatter(const PrintfMemory& memory, Address arguments, unsigned pointer_bytes)
      : memory_(memory), next_argument_(arguments), pointer_bytes_(pointer_bytes) {}

  Printed run(std::string_view format) {
    for (rest_ = format; !rest_.empty();) {
      const std::string_view plain = rest_.substr(0, rest_.find('%'));
      printed_.text += plain;
      rest_.remove_prefix(plain.size());
      if (rest_.empty()) break;
      const std::string_view whole = rest_;
      rest_.remove_prefix(1);
      if (!convert()) printed_.text += whole.substr(0, whole.size() - rest_.size());
    }
    return printed_;
  }

 private:
  std::string_view take_any(std::string_view characters) {
    const std::string_view taken = rest_.substr(0, rest_.find_first_not_of(characters));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  uint64_t argument(unsigned bytes) {
    const Address address = round_up(next_argument_, bytes);
    next_argument_ = address + bytes;
    ++printed_.arguments;
    return memory_.read(address, bytes);
  }

  /// A width or a precision.
  int field() {
    if (!take_any("*").empty()) {
      return std::clamp(static_cast<int>(argument(4)), -kMaxField, kMaxField);
    }
    int value = 0;
    for (const char digit : take_any("0123456789")) {
      value = std::min(value * 10 + (digit - '0'), kMaxField);
    }
    return value;
  }

  unsigned integer_bytes(std::string_view length) const {
    if (length.empty()) return 4;
    if (length[0] == 'h') return length == "h" ? 2 : 1;
    return length == "l" || length == "z" || length == "t" ? pointer_bytes_ : 8;
  }

  /// Formats the conversion that follows a percent sign. False if there is no such conversion.
  bool convert() {
    flags_ = take_any("-+ #0'");
    width_ = field();
    precision_ = take_any(".").empty() ? -1 : field();
    const unsigned bytes = integer_bytes(take_any("hlzjtL"));
    if (rest_.empty()) return false;
    const char kind = rest_.front();
    rest_.remove_prefix(1);
    const auto is_one_of = [&](std::string_view kinds) { return kinds.find(kind) != kinds.npos; };

    if (is_one_of("diouxX")) {
      const unsigned spare = 64 - 8 * bytes;
      const uint64_t top = argument(std::max(bytes, 4U)) << spare;
      const auto value = is_one_of("di") ? static_cast<long long>(top) >> spare
                                         : static_cast<long long>(top >> spare);
      append({'l', 'l', kind}, value);
    } else if (is_one_of("aAeEfFgG")) {
      append({kind}, std::bit_cast<double>(argument(8)));
    } else if (kind == 'c') {
      append("c", static_cast<int>(argument(4)));
    } else if (kind == 'p') {
      append("p", std::bit_cast<void*>(argument(pointer_bytes_)));
    } else if (kind == 's') {
      const size_t limit = precision_ < 0 ? std::string::npos : precision_;
      append("s", memory_.string(argument(pointer_bytes_), limit).c_str());
    } else if (kind == '%') {
      printed_.text += '%';
    } else {
      return false;
    }
    return true;
  }

  template <class T>
  void append(const std::string& conversion, T value) {
    const std::string format = "%" + std::string(flags_) + "*.*" + conversion;
    const int length = std::snprintf(nullptr, 0, format.c_str(), width_, precision_, value);
    std::string text(std::max(length, 0), ' ');
    std::snprintf(text.data(), text.size() + 1, format.c_str(), width_, precision_, value);
    printed_.text += text;
  }

  const PrintfMemory& memory_;
  Address next_argument_;
  unsigned pointer_bytes_;
  std::string_view rest_;
  Printed printed_;

  // Of the current conversion.
  std::string_view flags_;
  int width_ = 0;
  int precision_ = -1;
};

}  // namespace

std::string PrintfMemory::string(Address address, size_t limit) const {
  if (address == 0) return "(null)";
  std::string text;
  while (text.size() < limit) {
    const auto character = static_cast<char>(read(address + text.size(), 1));
    if (character == 0) break;
    text += character;
  }
  return text;
}

Printed format_printf(const PrintfMemory& memory, Address format, Address arguments,
                      unsigned pointer_bytes) {
  return Formatter(memory, arguments, pointer_bytes).run(memory.string(format));
}

}  // namespace heddle::isa
