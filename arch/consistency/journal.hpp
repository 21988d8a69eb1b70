// What a launch has overwritten in global memory, in chapters, so that memory can be turned back to
// the start of any of them and forward again. Bytes that the launch has not written stay as they
// are, since the host may be using them.
#pragma once

#include <array>
#include <vector>

#include "arch/consistency/line_index.hpp"
#include "arch/consistency/line_store.hpp"
#include "arch/isa/memory/port.hpp"
#include "support/huge_pages.hpp"

namespace heddle {

class Journal {
 public:
  explicit Journal(const GlobalMemory& memory) : global_(memory) {}

  /// For another launch. Allocations may be freed only just before.
  void clear();

  /// Before those bytes are written.
  void save(Line line, ByteMask mask);
  /// The first, number 0, begins by itself.
  void begin_chapter() { starts_.push_back(size_); }

  /// Nothing more may be saved after these.
  void turn_to(size_t chapter) { turn(starts_[chapter]); }
  void turn_to_end() { turn(size_); }

  uint64_t bytes() const { return size_ * sizeof(Entry); }

 private:
  struct Entry {
    Line line;
    LinePatch other;  ///< The version that memory does not hold at present.
  };

  static constexpr size_t kSheetEntries = 256;
  /// The journal grows by these, and keeps them: fresh pages cost more than filling them does.
  using Sheet = std::array<Entry, kSheetEntries>;

  Entry& at(size_t index) { return (*sheets_[index / kSheetEntries])[index % kSheetEntries]; }
  void add(Line line);
  void turn(size_t entries_in_effect);
  void swap(Entry& entry);

  const GlobalMemory& global_;
  LineStore memory_{global_};
  HugePages pages_;
  std::vector<Sheet*> sheets_;
  size_t size_ = 0;  ///< In entries.
  std::vector<size_t> starts_ = {0};
  size_t undone_ = 0;  ///< The last so many entries.
  LineIndex<uint32_t> newest_;
};

/// Lets accesses take effect at once, as they do without a port, but saves what they overwrite.
class JournalPort final : public MemoryPort {
 public:
  JournalPort(const GlobalMemory& memory, Journal& journal) : memory_(memory), journal_(journal) {
    is_transparent = true;
  }

  Sight look(const Context& context, LaneMask lanes) override;
  bool lets_pass(const Operation& op, std::span<const ByteRange> ranges) override;
  void read(const Context& context, Address address, std::span<std::byte> bytes) override;
  void write(const Context& context, Address address, std::span<const std::byte> bytes) override;

  // A transparent port is given nothing, and holds nothing back.
  void store(const Context& /*context*/, LaneMask /*lanes*/, const std::byte* /*values*/,
             uint32_t /*kept*/) override {}
  void send(const Context& /*context*/, LaneMask /*lanes*/) override {}
  void fence(const Context& /*context*/) override {}
  void drain(const Context& /*context*/) override {}

 private:
  LineStore memory_;
  Journal& journal_;
};

}  // namespace heddle
