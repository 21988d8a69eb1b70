// A private draft of global memory, for blocks of an untimed launch that run ahead of their turn.
// It notes what they read, so that it can tell afterwards whether they would have read the same in
// their turn.
#pragma once

#include <vector>

#include "arch/consistency/journal.hpp"
#include "arch/consistency/line_queue.hpp"
#include "arch/consistency/line_store.hpp"
#include "arch/isa/memory/port.hpp"

namespace heddle {

/// Bytes of global memory that have been written.
class WrittenBytes {
 public:
  void add(Line line, ByteMask mask);
  bool overlaps(Line line, ByteMask mask);
  Regions regions() const { return regions_; }
  void clear();

 private:
  struct Entry : LineEntry {
    ByteMask mask;
  };

  LineQueue<Entry> lines_;
  Regions regions_;
};

class DraftPort final : public MemoryPort {
 public:
  /// Thrown by an access whose result depends on the blocks before, as an atomic's does.
  struct NeedsItsTurn {};

  explicit DraftPort(const GlobalMemory& memory) : memory_(memory) {}

  /// Starts afresh. Reads are listed only in `contested`; elsewhere just their region is noted.
  void clear(Regions contested);
  bool has_read_any_of(WrittenBytes& written) const;
  /// Makes its accesses take effect, and adds them to `written`. The journal may be null.
  void commit(WrittenBytes& written, Journal* journal);
  /// The steps that those two take.
  size_t size() const { return reads_.size() + (lines_.next_number() - lines_.first_number()); }

  Sight look(const Context& context, LaneMask lanes) override;
  bool lets_pass(const Operation& op, std::span<const ByteRange> ranges) override;
  void read(const Context& context, Address address, std::span<std::byte> bytes) override;
  void store(const Context& context, LaneMask lanes, const std::byte* values,
             uint32_t kept) override;
  void write(const Context& context, Address address, std::span<const std::byte> bytes) override;
  void send(const Context& context, LaneMask lanes) override;
  void fence(const Context& /*context*/) override {}
  void drain(const Context& /*context*/) override { throw NeedsItsTurn(); }

 private:
  struct DraftLine : LineEntry {
    LinePatch stored{};
    ByteMask reduced;  ///< By reductions, which are run in the end.
  };
  struct Read {
    Line line;
    ByteMask mask;
  };

  DraftLine& draft_of(Line line);
  /// If nobody has written there, a read is noted by its regions alone. Returns whether it was.
  bool note_if_quiet(Regions read);
  /// Returns the draft of the line if the read overlaps it.
  const DraftLine* note_read(Line line, ByteMask mask);
  LinePatch& patch_for_store(Line line);
  void drop_reductions();

  LineStore memory_;
  LineQueue<DraftLine> lines_;
  Regions drafted_;
  Regions contested_;
  Regions unlisted_;  ///< Where it has read without listing it.
  std::vector<Read> reads_;
  std::vector<LateEffect*> reductions_;
};

}  // namespace heddle
