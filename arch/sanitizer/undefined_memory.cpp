// Undefined values in memory. Local memory holds them as registers do. Shared memory holds what was
// never written, which libraries pass through it when a tile is not full. Global memory holds none:
// whatever goes there is a result.
#include "arch/isa/memory/async_copy.hpp"
#include "arch/isa/memory/operands.hpp"
#include "arch/sanitizer/undefined_values.hpp"
#include "arch/state/block.hpp"

namespace heddle::sanitizer {
namespace {

using isa::kFirstValueRow;

/// The value that one lane stores, taken in piece by piece.
class StoredValue {
 public:
  void add(const Shadow& piece, bool is_filling) {
    all_ |= piece;
    is_partly_defined_ |= !piece && !is_filling;
    is_computed_ |= piece && piece.origin.is_computed;
  }

  /// What is wrong with storing it. Unwritten bytes that were only copied, next to defined ones,
  /// are taken for the padding of a structure.
  Shadow fault(bool is_global) const {
    if (all_.origin.is_shuffle()) return all_;
    return is_global && (is_computed_ || !is_partly_defined_) ? all_ : Shadow{};
  }

  /// Whether it could be padding that a copy moves in a store of its own. Compilers keep padding in
  /// registers as single bytes.
  bool could_be_padding(bool is_of_bytes) const {
    if (!all_ || is_computed_ || all_.origin.is_shuffle()) return false;
    return is_of_bytes || all_.origin.cause == Cause::unwritten_shared;
  }

 private:
  Shadow all_;
  bool is_partly_defined_ = false;
  bool is_computed_ = false;
};

}  // namespace

Shadow UndefinedValues::read_memory(const Context& context, unsigned lane, unsigned offset,
                                    unsigned bytes) const {
  const Footprint& footprint = *context.footprint;
  if (footprint.local.has(lane)) {
    return local_[context.first_thread + lane].read(footprint.addresses[lane] + offset, bytes);
  }
  if (!footprint.shared.has(lane)) return {};
  Shadow shadow = shared_.read(footprint.addresses[lane] + offset, bytes);
  if (shadow.origin.pc == kNoPc) {
    shadow.origin.pc = program_.pc_of(facts_.original(*context.operation));
  }
  return shadow;
}

void UndefinedValues::write_memory(const Context& context, unsigned lane, unsigned offset,
                                   unsigned bytes, const Shadow& value) {
  const Footprint& footprint = *context.footprint;
  const unsigned thread = context.first_thread + lane;
  if (footprint.local.has(lane)) {
    local_[thread].write(footprint.addresses[lane] + offset, bytes, value,
                         context.warp->block->local.of(thread).size());
  } else if (footprint.shared.has(lane)) {
    shared_.write(footprint.addresses[lane] + offset, bytes, value, block_.shared.size());
  }
}

void UndefinedValues::define_memory(const Context& context) {
  const Footprint& footprint = *context.footprint;
  for (const unsigned lane : footprint.shared | footprint.local) {
    // A matrix's pieces need not be aligned to a word.
    const unsigned step = footprint.addresses[lane] % 4 == 0 ? std::min(footprint.bytes, 4U) : 1;
    for (unsigned offset = 0; offset < footprint.bytes; offset += step) {
      write_memory(context, lane, offset, step, {});
    }
  }
}

void UndefinedValues::follow_load(const Context& context) {
  const Operation& op = *context.operation;
  const unsigned size = facts_.of(op).bytes_per_row;
  define_results(*context.warp, op, context.lanes);
  const Footprint& footprint = *context.footprint;
  for (const unsigned lane : footprint.shared | footprint.local) {
    const ShadowMemory& memory =
        footprint.local.has(lane) ? local_[context.first_thread + lane] : shared_;
    if (memory.is_defined(footprint.addresses[lane], footprint.bytes)) continue;
    for (unsigned row = 0; row * size < footprint.bytes; ++row) {
      Shadow value = read_memory(context, lane, row * size, size);
      // Otherwise the zeros that extend a narrow value would make it look like padding.
      if (value.undefined == low_bits(8 * size)) value.undefined = ~Word{0};
      if (value) registers_.write(context.first_thread + lane, op.destinations()[row], value);
    }
  }
}

/// Whether the defined bits in a row of a store's value are only those that a shift filled in.
bool UndefinedValues::stores_filling(const Operation& op, unsigned thread, unsigned row) const {
  const unsigned rows = facts_.of(op).rows_per_value;
  const unsigned first = kFirstValueRow + row / rows * rows;
  const Shadow value =
      sources(op, thread, first, std::min<unsigned>(first + rows, op.source_count));
  return value && value.origin.is_alone;
}

void UndefinedValues::follow_store(const Context& context) {
  const Operation& op = *context.operation;
  const Footprint& footprint = *context.footprint;
  const unsigned size = facts_.of(op).bytes_per_row;
  define_memory(context);
  UndefinedUse found(block_, op, context.first_thread, Use::store);
  const std::span<const Row> values = op.sources().subspan(kFirstValueRow);
  const LaneMask suspects = undefined_lanes(*context.warp, values) & context.lanes;
  for (const unsigned lane : suspects) {
    StoredValue stored;
    for (unsigned row = 0; row * size < footprint.bytes; ++row) {
      Shadow piece = source(op, context.first_thread + lane, kFirstValueRow + row);
      piece.origin.is_alone = false;  // In memory it has neighbours.
      const bool is_filling = stores_filling(op, context.first_thread + lane, row);
      for (unsigned byte = 0; byte < size; ++byte) stored.add(piece.bytes(byte, 1), is_filling);
      if (footprint.local.has(lane) || !piece.origin.is_shuffle()) {
        write_memory(context, lane, row * size, size, piece);
      }
    }
    const bool is_padding = facts_.of(op).continues_a_store && stored.could_be_padding(size == 1);
    if (!footprint.local.has(lane) && !is_padding)
      found.add(lane, stored.fault(footprint.global.has(lane)));
  }
  found.report();
}

void UndefinedValues::follow_atomic(const Context& context) {
  const Operation& op = *context.operation;
  const unsigned bytes = context.footprint->bytes;
  const unsigned size = std::min(bytes, 4U);
  define_results(*context.warp, op, context.lanes);
  for (const unsigned lane : context.footprint->shared) {
    Shadow old;
    for (unsigned offset = 0; offset < bytes; offset += size) {
      Shadow word = read_memory(context, lane, offset, size);
      if (!word) continue;
      old |= word;
      word.origin.is_computed = true;
      write_memory(context, lane, offset, size, facts_.of(op).overwrites ? Shadow{} : word);
    }
    for (const Row row : op.destinations()) registers_.write(context.first_thread + lane, row, old);
  }
}

void UndefinedValues::follow_async_copy(const Context& context) {
  const Operation& op = *context.operation;
  // A lane that is told to read nothing may have any global address.
  require_defined(*context.warp, op, context.footprint->global, kFirstValueRow, op.source_count,
                  Use::address);
  for (const unsigned lane : context.lanes) {
    const isa::SharedRange to = isa::async_copy_target(context, lane);
    for (unsigned offset = 0; offset < to.bytes; offset += 4) {
      shared_.write(to.address + offset, 4, {}, block_.shared.size());
    }
  }
}

void UndefinedValues::follow_errand(const Context& context) {
  for (const unsigned lane : context.lanes) {
    const unsigned thread = context.first_thread + lane;
    for (const Row row : standing_[thread]->destinations()) registers_.write(thread, row, {});
  }
  if (!context.footprint->errand) return;
  for (const auto& [target, barrier] : context.footprint->errand->landings) {
    for (unsigned offset = 0; offset < target.bytes; offset += 4)
      shared_.write(target.address + offset, 4, {}, block_.shared.size());
  }
}

/// A tile may well have unwritten rows whose products are never stored, so only one that is
/// unwritten throughout counts.
void UndefinedValues::follow_matrix_load(const Context& context) {
  const Footprint& footprint = *context.footprint;
  UndefinedUse found(block_, facts_.original(*context.operation), context.first_thread,
                     Use::address);
  Shadow tile;
  bool is_partly_defined = footprint.global.any();
  for (const unsigned lane : footprint.shared | footprint.global) {
    const unsigned thread = context.first_thread + lane;
    found.add(lane, sources(*standing_[thread], thread, 0, kFirstValueRow));
    for (unsigned byte = 0; byte < footprint.bytes && !is_partly_defined; ++byte) {
      const Shadow piece = read_memory(context, lane, byte, 1);
      is_partly_defined = !piece;
      tile |= piece;
    }
  }
  found.report();
  tile.undefined = tile && !is_partly_defined ? ~Word{0} : 0;
  for (const unsigned lane : context.lanes) {
    const unsigned thread = context.first_thread + lane;
    for (const Row row : standing_[thread]->destinations()) registers_.write(thread, row, tile);
  }
}

void UndefinedValues::follow_matrix_store(const Context& context) {
  const Footprint& footprint = *context.footprint;
  const Operation& op = facts_.original(*context.operation);
  define_memory(context);
  UndefinedUse address(block_, op, context.first_thread, Use::address);
  UndefinedUse store(block_, op, context.first_thread, Use::store);
  for (const unsigned lane : context.lanes) {
    const unsigned thread = context.first_thread + lane;
    const Operation& own = *standing_[thread];
    if ((footprint.shared | footprint.global).has(lane)) {
      address.add(lane, sources(own, thread, 0, kFirstValueRow));
    }
    const Shadow value = sources(own, thread, kFirstValueRow, own.source_count);
    if (value.origin.is_shuffle() || footprint.global.any()) store.add(lane, value);
  }
  address.report();
  store.report();
}

}  // namespace heddle::sanitizer
