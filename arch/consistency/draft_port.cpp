#include "arch/consistency/draft_port.hpp"

#include "arch/consistency/footprint_lines.hpp"
#include "arch/isa/memory/remote_access.hpp"
#include "arch/state/block.hpp"
#include "arch/state/grid_share.hpp"

namespace heddle {

void WrittenBytes::add(Line line, ByteMask mask) {
  Entry* entry = lines_.newest_on(line);
  if (entry == nullptr) (entry = &lines_.push(line))->mask = {};
  entry->mask |= mask;
  regions_ |= Regions::of(line);
}

bool WrittenBytes::overlaps(Line line, ByteMask mask) {
  const Entry* entry = lines_.newest_on(line);
  return entry != nullptr && entry->mask.overlaps(mask);
}

void WrittenBytes::clear() {
  lines_.clear();
  regions_ = {};
}

void DraftPort::clear(Regions contested) {
  lines_.clear();
  reads_.clear();
  drop_reductions();
  drafted_ = unlisted_ = {};
  contested_ = contested;
}

void DraftPort::drop_reductions() {
  for (LateEffect* reduction : reductions_) reduction->warp->block->share->late.let_go(*reduction);
  reductions_.clear();
}

bool DraftPort::has_read_any_of(WrittenBytes& written) const {
  return unlisted_.overlaps(written.regions()) || std::ranges::any_of(reads_, [&](const Read& r) {
           return written.overlaps(r.line, r.mask);
         });
}

void DraftPort::commit(WrittenBytes& written, Journal* journal) {
  for (; !lines_.empty(); lines_.pop()) {
    DraftLine& draft = lines_.front();
    draft.reduced |= draft.stored.mask;
    if (journal != nullptr) journal->save(draft.line, draft.reduced);
    memory_.write(draft.line, draft.stored);
    written.add(draft.line, draft.reduced);
  }
  for (LateEffect* reduction : reductions_) memory_.perform(*reduction, reduction->lanes);
  drop_reductions();
}

DraftPort::DraftLine& DraftPort::draft_of(Line line) {
  if (DraftLine* known = lines_.newest_on(line)) return *known;
  DraftLine& draft = lines_.push(line);
  draft.stored.mask = draft.reduced = {};
  drafted_ |= Regions::of(line);
  return draft;
}

const DraftPort::DraftLine* DraftPort::note_read(Line line, ByteMask mask) {
  if (!reads_.empty() && reads_.back().line == line) {
    reads_.back().mask |= mask;
  } else if (Regions::of(line).overlaps(contested_)) {
    reads_.push_back({line, mask});
  } else {
    unlisted_ |= Regions::of(line);
  }
  const DraftLine* draft = lines_.newest_on(line);
  if (draft != nullptr && draft->reduced.overlaps(mask)) throw NeedsItsTurn();
  return draft != nullptr && draft->stored.mask.overlaps(mask) ? draft : nullptr;
}

bool DraftPort::note_if_quiet(Regions read) {
  if (read.overlaps(contested_) || read.overlaps(drafted_)) return false;
  unlisted_ |= read;
  return true;
}

MemoryPort::Sight DraftPort::look(const Context& context, LaneMask lanes) {
  if (context.footprint->varying_bits != ~Address{0} &&
      note_if_quiet(regions_of(*context.footprint)))
    return Sight::as_it_lies;
  bool is_drafted = false;
  for_each_line(*context.footprint, lanes,
                [&](Line line, ByteMask mask) { is_drafted |= note_read(line, mask) != nullptr; });
  return is_drafted ? Sight::amended : Sight::as_it_lies;
}

bool DraftPort::lets_pass(const Operation& op, std::span<const ByteRange> ranges) {
  if (op.access != AccessKind::load) return false;
  Regions regions;
  for (const auto [address, bytes] : ranges)
    regions |= Regions::around(address, address ^ (address + bytes - 1));
  if (note_if_quiet(regions)) return true;
  bool is_drafted = false;
  for_each_line(ranges,
                [&](Line line, ByteMask mask) { is_drafted |= note_read(line, mask) != nullptr; });
  return !is_drafted;
}

void DraftPort::read(const Context& /*context*/, Address address, std::span<std::byte> bytes) {
  for_each_line(address, bytes.size(), [&](Line line, unsigned first, unsigned count, size_t done) {
    LineBytes image{};
    memory_.read(line, ByteMask::range(first, count), image);
    if (const DraftLine* draft = note_read(line, ByteMask::range(first, count))) {
      draft->stored.lay_over(image);
    }
    std::memmove(&bytes[done], &image[first], count);
  });
}

LinePatch& DraftPort::patch_for_store(Line line) {
  DraftLine& draft = draft_of(line);
  if (draft.reduced.any()) throw NeedsItsTurn();
  return draft.stored;
}

void DraftPort::store(const Context& context, LaneMask lanes, const std::byte* values,
                      uint32_t kept) {
  store_by_line(*context.footprint, lanes, values, kept,
                [&](Line line) -> LinePatch& { return patch_for_store(line); });
}

void DraftPort::write(const Context& /*context*/, Address address,
                      std::span<const std::byte> bytes) {
  write_into(patch_for_store(address / kLineBytes), address % kLineBytes, bytes);
}

void DraftPort::send(const Context& context, LaneMask lanes) {
  if (context.operation->destination_count != 0) throw NeedsItsTurn();
  LateEffects::hold(*reductions_.emplace_back(&isa::detach(context, lanes)));
  for_each_line(*context.footprint, lanes,
                [&](Line line, ByteMask mask) { draft_of(line).reduced |= mask; });
}

}  // namespace heddle
