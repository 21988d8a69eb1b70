// An SM's accesses to global memory that are on their way to L2, or have arrived too lately for any
// SM to see them there. causal_memory.hpp has the rules.
#pragma once

#include <vector>

#include "arch/consistency/recent_writes.hpp"
#include "arch/isa/memory/port.hpp"
#include "support/prefetch.hpp"

namespace heddle {

class CausalMemory;

struct PieceArrival {
  Cycle cycle;
  uint32_t sm;
  PieceTag piece;
};

class SmPort final : public MemoryPort, public InArena {
 public:
  SmPort(CausalMemory& memory, unsigned sm) : memory_(memory), sm_(sm) {}

  Sight look(const Context& context, LaneMask lanes) override;
  void read(const Context& context, Address address, std::span<std::byte> bytes) override;
  void store(const Context& context, LaneMask lanes, const std::byte* values,
             uint32_t kept) override;
  void write(const Context& context, Address address, std::span<const std::byte> bytes) override;
  void send(const Context& context, LaneMask lanes) override;
  void fence(const Context& context) override;
  void drain(const Context& context) override;

  /// For a memory system with no L2 to tell: the piece will arrive a whole trip from `now`.
  void start_trip(PieceTag piece, Cycle now);

 private:
  friend class CausalMemory;

  /// The part of an access that lies in one line.
  struct Piece : LineEntry {
    Cycle seen_from = kNever;      ///< Once it has taken effect: when that shows in the SMs.
    uint64_t follows = 0;          ///< The pieces before this number take effect first.
    LateEffect* access = nullptr;  ///< Null for a store.
    LaneMask lanes;                ///< Of that access.
    LinePatch patch{};             ///< The bytes that it touches, and for a store their values.

    bool writes() const { return access == nullptr || access->operation->is_atomic(); }
    bool has_taken_effect() const { return seen_from != kNever; }
  };

  // For CausalMemory.
  void use(const GlobalMemory& memory);
  void prefetch_piece(PieceTag tag) { prefetch_range(&pieces_[tag.low_bits()], sizeof(Piece)); }
  void prefetch_target(PieceTag tag) { lines_.prefetch(pieces_[tag.low_bits()].line); }
  void arrive(PieceTag tag, Cycle seen_from);
  void take_effect_before(uint64_t end, Cycle seen_from);
  void retire(Cycle now);
  /// Of the accesses of all such pieces, though an older one keeps them in the queue.
  void let_go_of_seen(Cycle now);

  /// Begins an access, and returns the number of its first piece.
  uint64_t begin_access(const Context& context);
  /// The line's piece in the access that began at `first`.
  Piece& piece_of(Line line, uint64_t first, const Operation& operation);
  void take_effect(Piece& piece, Cycle seen_from);
  /// Lists in chain_ the pieces on the line that are not yet seen at L2, the oldest first.
  void list_unseen(Line line, Cycle now);
  /// What the piece would make of the line.
  static void foresee(const Piece& piece, LineBytes& line);

  CausalMemory& memory_;
  const unsigned sm_;
  LineStore lines_;
  LineQueue<Piece> pieces_;
  Regions touched_;         ///< By the pieces.
  uint64_t fenced_ = 0;     ///< The number of the latest fence, which is an empty piece.
  uint64_t in_effect_ = 0;  ///< All pieces before this number have taken effect.
  std::pair<Cycle, uint64_t> last_write_{kNever, 0};  ///< When write() last ran, and its piece.
  ArenaVector<Piece*> chain_;
  std::vector<PieceArrival> trips_;
};

}  // namespace heddle
