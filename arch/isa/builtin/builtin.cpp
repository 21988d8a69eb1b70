#include "arch/isa/builtin/builtin.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "arch/isa/builtin/printf.hpp"
#include "arch/isa/memory/access.hpp"
#include "arch/isa/memory/port.hpp"
#include "arch/program/call_table.hpp"
#include "arch/state/block.hpp"
#include "arch/state/global_memory.hpp"
#include "arch/state/grid_share.hpp"

namespace heddle::isa {
namespace {

using Arguments = std::span<const uint64_t>;

/// Memory as one thread sees it through generic addresses.
class ThreadMemory final : public PrintfMemory {
 public:
  ThreadMemory(const Context& context, unsigned lane) : context_(context), lane_(lane) {}

  uint64_t read(Address address, unsigned bytes) const override {
    const Location location = locate(context_, Space::generic, address);
    uint64_t value = 0;
    read_bytes(context_, lane_, location,
               std::as_writable_bytes(std::span(&value, 1)).first(bytes));
    return value;
  }

 private:
  const Context& context_;
  unsigned lane_;
};

uint64_t print(Context& context, unsigned lane, Arguments arguments) {
  if (arguments[0] == 0) return ~uint64_t{0};
  const Grid& grid = *context.warp->grid;
  const Printed printed = format_printf(ThreadMemory(context, lane), arguments[0], arguments[1],
                                        grid.program.address_bits / 8);
  context.warp->block->share->print(printed.text);
  return printed.arguments;
}

/// The arguments are the condition, the file, the line, the function and the size of a character.
uint64_t fail_assertion(Context& context, unsigned lane, Arguments arguments) {
  const ThreadMemory memory(context, lane);
  context.fault(FaultKind::assertion, lane,
                fmt::format("{}:{}: {}: Assertion `{}` failed", memory.string(arguments[1]),
                            static_cast<Word>(arguments[2]), memory.string(arguments[3]),
                            memory.string(arguments[0])));
}

uint64_t allocate(Context& context, unsigned /*lane*/, Arguments arguments) {
  return context.warp->grid->memory.heap().allocate(arguments[0]);
}

uint64_t allocate_aligned(Context& context, unsigned /*lane*/, Arguments arguments) {
  if (!std::has_single_bit(arguments[1])) return 0;
  return context.warp->grid->memory.heap().allocate(arguments[0], arguments[1]);
}

uint64_t release(Context& context, unsigned lane, Arguments arguments) {
  // No store that is still on its way may reach the block's next owner.
  if (MemoryPort* port = context.warp->block->share->port) port->drain(context);
  if (arguments[0] != 0 && !context.warp->grid->memory.heap().free(arguments[0])) {
    context.fault(
        FaultKind::bad_address, lane,
        fmt::format("free of {:#x}, which malloc did not return or is already free", arguments[0]));
  }
  return 0;
}

uint64_t call_missing_virtual(Context& context, unsigned lane, Arguments /*arguments*/) {
  context.fault(FaultKind::trap, lane, "call of a pure or deleted virtual function");
}

constexpr std::array kBuiltins = {
    Builtin{"vprintf", 2, print},
    Builtin{"__assertfail", 5, fail_assertion},
    Builtin{"malloc", 1, allocate},
    Builtin{"free", 1, release},
    Builtin{"__nv_aligned_device_malloc_impl", 2, allocate_aligned},
    Builtin{"__cuda_syscall_aligned_malloc", 2, allocate_aligned},
    Builtin{"__cxa_pure_virtual", 0, call_missing_virtual},
    Builtin{"__cxa_deleted_virtual", 0, call_missing_virtual},
};

}  // namespace

std::span<const Builtin> Builtin::all() { return kBuiltins; }

const Builtin* Builtin::find(std::string_view function_name) {
  for (const Builtin& builtin : kBuiltins) {
    if (builtin.name == function_name) return &builtin;
  }
  return nullptr;
}

bool uses_heap(const Program& program) {
  return std::ranges::any_of(program.calls->sites, [](const CallSite& site) {
    const Builtin::Function function = site.builtin != nullptr ? site.builtin->function : nullptr;
    return function == allocate || function == allocate_aligned || function == release;
  });
}

}  // namespace heddle::isa
