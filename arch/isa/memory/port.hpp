// The way from a share of a launch to global memory, where that is not the memory itself: the
// share sees its own accesses at once, and those of others only later.
#pragma once

#include <cstddef>
#include <span>

#include "arch/isa/context.hpp"

namespace heddle {

/// Where a function takes `lanes`, their addresses are in the context's footprint. They are its
/// global lanes, less the forgiven near misses.
class MemoryPort {
 public:
  enum class Sight : uint8_t {
    as_it_lies,  ///< The lanes see the bytes that lie in global memory.
    amended,     ///< They must read() them.
    at_l2,       ///< Only L2 can tell, so the load must be sent.
  };

  virtual ~MemoryPort() = default;

  virtual Sight look(const Context& context, LaneMask lanes) = 0;
  /// A shorter way for a plain load or store: whether it may take effect in memory as that lies, at
  /// once. If so it counts as made.
  virtual bool lets_pass(const Operation& /*op*/, std::span<const ByteRange> /*ranges*/) {
    return false;
  }
  /// Gives the bytes as the share sees them. Those outside any allocation are zero.
  virtual void read(const Context& context, Address address, std::span<std::byte> bytes) = 0;

  /// `values` holds the footprint's bytes for each lane. Bit i of `kept` is set if byte i counts.
  virtual void store(const Context& context, LaneMask lanes, const std::byte* values,
                     uint32_t kept) = 0;
  /// For a store whose footprint does not say exactly what it writes.
  virtual void write(const Context& context, Address address, std::span<const std::byte> bytes) = 0;
  /// An atomic or a load, which is run again when it reaches memory: see remote_access.hpp.
  virtual void send(const Context& context, LaneMask lanes) = 0;

  /// All accesses so far take effect before any later one, and before the fence completes.
  virtual void fence(const Context& context) = 0;
  /// They take effect now. No other share may be running.
  virtual void drain(const Context& context) = 0;

  /// It only looks, at stores and atomics too. They are neither given to it nor sent.
  bool is_transparent = false;
};

}  // namespace heddle
