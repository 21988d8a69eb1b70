// The allocator behind malloc and free in device code. It keeps its books on the host, so a kernel
// that overruns a block cannot damage them.
#pragma once

#include <map>
#include <set>

#include "arch/program/types.hpp"

namespace heddle {

class GlobalMemory;

class DeviceHeap {
 public:
  explicit DeviceHeap(GlobalMemory& memory) : memory_(memory) {}

  uint64_t capacity() const { return capacity_; }
  /// False once the heap is in use.
  bool set_capacity(uint64_t bytes);

  /// The first fit, or 0 if there is none. `alignment` is a power of two.
  Address allocate(uint64_t bytes, uint64_t alignment = 16);
  /// False if no block starts at `block`.
  bool free(Address block);

  /// Gives the heap's memory back.
  void reset();

 private:
  /// The start of the lowest hole that has room, or 0.
  Address first_fit(uint64_t bytes, uint64_t alignment) const;
  void add_hole(Address start, Address end);
  /// Returns the hole's end.
  Address take_hole(Address start);

  GlobalMemory& memory_;
  uint64_t capacity_ = 8 << 20;  // CUDA's default.
  Address base_ = 0;
  std::map<Address, uint64_t> used_;  ///< Bytes by start.
  std::map<Address, uint64_t> holes_;
  /// The same holes by their bytes, so that a search passes over all small ones at once.
  std::map<uint64_t, std::set<Address>> holes_by_size_;
};

}  // namespace heddle
