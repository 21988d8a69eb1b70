// What the memory system moves: some of the 32-byte sectors of one 128-byte line.
#pragma once

#include <bit>
#include <cstdint>

#include "arch/consistency/line_patch.hpp"
#include "arch/program/operation.hpp"
#include "modules/messages/in_flight.hpp"

namespace heddle {

inline constexpr unsigned kSectorBytes = 32;
inline constexpr unsigned kSectorsPerLine = kLineBytes / kSectorBytes;

/// Bit i stands for a line's i-th sector.
using Sectors = uint8_t;
inline constexpr Sectors kWholeLine = (1U << kSectorsPerLine) - 1;

constexpr unsigned sector_count(Sectors sectors) { return std::popcount(sectors); }

enum class RequestKind : uint8_t {
  load,
  store,
  atomic,     ///< Carries data both ways.
  reduction,  ///< An atomic whose reply is only an acknowledgement.
  fence,      ///< A round trip to L2 that names no sector.
  parameter,  ///< A read of the kernel's parameters, which are always in the constant cache.
  uniform,    ///< A miss of the cache that holds constants and instructions.
};

struct PendingAccess;

/// A request comes back as its own reply.
struct LineRequest {
  Line line : 54 = 0;
  uint64_t sm : 10 = 0;
  PendingAccess* access = nullptr;  ///< Null if a cache asks on its own behalf.
  uint32_t words = 0;               ///< Bit i is set if a lane touches the line's i-th word.
  PieceTag piece{};                 ///< If its values are to take effect at L2.
  uint16_t epoch = 0;               ///< For the L1, to tell which fences wait for this store.
  Sectors sectors = 0;
  Sectors overwritten = 0;  ///< The sectors of which a store writes every byte.
  /// Steps that cannot overlap. For an atomic, the lanes on the busiest address of each sector,
  /// summed; for a constant, the distinct addresses.
  uint8_t passes = 1;
  RequestKind kind = RequestKind::load;
  CacheOperator cache = CacheOperator::normal;
  DataSource source = DataSource::l2;  ///< Set in the reply.

  bool is_atomic() const { return kind == RequestKind::atomic || kind == RequestKind::reduction; }
  bool writes() const { return kind == RequestKind::store || is_atomic(); }
  bool returns_data() const {
    return kind == RequestKind::load || kind == RequestKind::atomic || kind == RequestKind::uniform;
  }
  /// Whether the program has said that it will not use the line again.
  bool is_streaming() const { return cache == CacheOperator::cs || cache == CacheOperator::lu; }
};

static_assert(sizeof(LineRequest) == 32, "a busy GPU has tens of thousands under way");

}  // namespace heddle
