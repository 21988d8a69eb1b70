// The formatting behind device printf. The compiler packs the arguments into a buffer, each aligned
// to its own size, with small integers widened to int and floats to double.
#pragma once

#include <string>

#include "arch/program/types.hpp"

namespace heddle::isa {

class PrintfMemory {
 public:
  virtual ~PrintfMemory() = default;

  /// The little-endian value of 1, 4 or 8 aligned bytes.
  virtual uint64_t read(Address address, unsigned bytes) const = 0;
  /// A C string of at most `limit` characters.
  std::string string(Address address, size_t limit = std::string::npos) const;
};

struct Printed {
  std::string text;
  unsigned arguments = 0;  ///< How many were used, which is what CUDA's printf returns.
};

/// A conversion that CUDA does not know, %n among them, is printed as written.
Printed format_printf(const PrintfMemory& memory, Address format, Address arguments,
                      unsigned pointer_bytes);

}  // namespace heddle::isa
