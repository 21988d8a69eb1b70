// alloca, stacksave and stackrestore. A thread's stack grows upwards, and its stack pointer is the
// size of its local memory.
#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "arch/isa/context.hpp"
#include "arch/isa/decoder.hpp"
#include "arch/state/block.hpp"

namespace heddle::isa {
namespace {

/// CUDA's limit on one thread's local memory.
constexpr uint64_t kMaxStackBytes = 512 << 10;

uint64_t operand(const Context& context, unsigned lane) {
  const Word high = context.operation->source_count == 2 ? context.source(1)[lane] : 0;
  return uint64_t{high} << 32 | context.source(0)[lane];
}

void set_result(const Context& context, unsigned lane, uint64_t address) {
  context.destination(0)[lane] = static_cast<Word>(address);
  if (context.operation->destination_count == 2) context.destination(1)[lane] = 0;
}

uint64_t stack_pointer(const Context& context, unsigned lane) {
  return context.warp->block->local.of(context.first_thread + lane).size();
}

void allocate(Context& context) {
  for (const unsigned lane : context.lanes) {
    const uint64_t start = round_up(stack_pointer(context, lane), context.operation->mode);
    const uint64_t bytes = operand(context, lane);
    if (bytes > kMaxStackBytes || start + bytes > kMaxStackBytes) {
      context.fault(FaultKind::stack_overflow, lane,
                    fmt::format("alloca of {} bytes takes the stack past its limit of {} bytes",
                                bytes, kMaxStackBytes));
    }
    context.warp->block->local.resize(context.first_thread + lane, round_up(start + bytes, 16));
    set_result(context, lane, start);
  }
}

void save(Context& context) {
  for (const unsigned lane : context.lanes) set_result(context, lane, stack_pointer(context, lane));
}

void restore(Context& context) {
  for (const unsigned lane : context.lanes) {
    const uint64_t pointer = operand(context, lane);
    if (pointer > kMaxStackBytes) {
      context.fault(FaultKind::bad_address, lane,
                    fmt::format("{:#x} is no stack pointer that stacksave gave", pointer));
    }
    context.warp->block->local.resize(context.first_thread + lane, pointer);
  }
}

Type take_pointer_type(Decoder& d) { return d.take_type({Type::u32, Type::u64}); }

void decode_alloca(Decoder& d) {
  d.take("local");
  const Type type = take_pointer_type(d);
  const auto alignment =
      static_cast<uint64_t>(d.operand_count() > 2 ? d.literal(2).value_or(0) : 8);
  if (!std::has_single_bit(alignment) || alignment > 1 << 23) {
    d.fail("the alignment must be a constant power of two, at most 2^23");
  }
  d.source(1, type);
  d.destination(0, type);
  d.operation().mode = std::max<uint32_t>(alignment, 8);
  d.operation().handler = allocate;
}

void decode_stacksave(Decoder& d) {
  d.destination(0, take_pointer_type(d));
  d.operation().handler = save;
}

void decode_stackrestore(Decoder& d) {
  d.source(0, take_pointer_type(d));
  d.operation().handler = restore;
}

const Opcode kAlloca{"alloca", decode_alloca, "Stack", ".u32 .u64"};
const Opcode kStackSave{"stacksave", decode_stacksave, "Stack", ".u32 .u64"};
const Opcode kStackRestore{"stackrestore", decode_stackrestore, "Stack", ".u32 .u64"};

}  // namespace
}  // namespace heddle::isa
