// The contents of device memory. Addresses are simulated, so they are the same on every run, and
// host memory is spent only on pages that are touched.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

#include "arch/state/types.hpp"

namespace heddle {

class GlobalMemory {
 public:
  struct Allocation {
    Address base = 0;
    uint64_t bytes = 0;
    std::byte* data = nullptr;
    std::string name;  ///< For messages.
  };

  /// With 32 address bits, every allocation lies below 4 GiB.
  explicit GlobalMemory(unsigned address_bits = 64);
  GlobalMemory(const GlobalMemory&) = delete;
  GlobalMemory& operator=(const GlobalMemory&) = delete;
  ~GlobalMemory();

  /// Zeroed, aligned to 256 bytes, and apart from its neighbours so that an overrun hits nothing.
  /// Throws an InputError when memory runs out.
  Address allocate(uint64_t bytes, std::string name);
  /// False if no allocation starts at `base`.
  bool free(Address base);

  /// The allocation that holds `address`, or null.
  const Allocation* find(Address address) const;
  /// The host's view of a range, or null unless one allocation holds all of it.
  std::byte* data(Address address, uint64_t bytes) const;
  /// For messages: "4 bytes past the end of buffer 'out' (4096 bytes at 0x...)".
  std::string describe(Address address) const;

 private:
  std::map<Address, Allocation> allocations_;
  Address next_;
};

}  // namespace heddle
