#include "arch/consistency/journal.hpp"

#include "arch/consistency/footprint_lines.hpp"

namespace heddle {

void Journal::clear() {
  memory_ = LineStore(global_);
  size_ = undone_ = 0;
  starts_ = {0};
}

void Journal::save(Line line, ByteMask mask) {
  newest_.reserve(size_ - starts_.back() + 1);
  uint32_t& newest = newest_[line];
  // A line that the index has forgotten gets a second entry, which does no harm.
  if (newest < starts_.back() || newest >= size_ || at(newest).line != line) {
    newest = size_;
    add(line);
  }
  at(newest).other.mask |= mask;
}

void Journal::add(Line line) {
  if (size_ == sheets_.size() * kSheetEntries)
    sheets_.push_back(new (pages_.take(sizeof(Sheet))) Sheet);
  Entry& entry = at(size_++);
  entry.line = line;
  entry.other.mask = {};
  memory_.read(line, entry.other.bytes);
}

void Journal::turn(size_t entries_in_effect) {
  const size_t wanted = size_ - entries_in_effect;
  while (undone_ < wanted) swap(at(size_ - ++undone_));
  while (undone_ > wanted) swap(at(size_ - undone_--));
}

void Journal::swap(Entry& entry) {
  LineBytes present{};
  memory_.read(entry.line, entry.other.mask, present);
  memory_.write(entry.line, entry.other);
  entry.other.bytes = present;
}

MemoryPort::Sight JournalPort::look(const Context& context, LaneMask lanes) {
  if (context.operation->access == AccessKind::store || context.operation->is_atomic()) {
    for_each_line(*context.footprint, lanes,
                  [&](Line line, ByteMask mask) { journal_.save(line, mask); });
  }
  return Sight::as_it_lies;
}

bool JournalPort::lets_pass(const Operation& op, std::span<const ByteRange> ranges) {
  if (op.access == AccessKind::store)
    for_each_line(ranges, [&](Line line, ByteMask mask) { journal_.save(line, mask); });
  return true;
}

void JournalPort::read(const Context& /*context*/, Address address, std::span<std::byte> bytes) {
  for_each_line(address, bytes.size(), [&](Line line, unsigned first, unsigned count, size_t done) {
    LineBytes image{};
    memory_.read(line, ByteMask::range(first, count), image);
    std::memmove(&bytes[done], &image[first], count);
  });
}

void JournalPort::write(const Context& /*context*/, Address address,
                        std::span<const std::byte> bytes) {
  LinePatch patch{};
  write_into(patch, address % kLineBytes, bytes);
  journal_.save(address / kLineBytes, patch.mask);
  memory_.write(address / kLineBytes, patch);
}

}  // namespace heddle
