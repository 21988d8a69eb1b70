#include "arch/isa/builtin/builtin.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <heddle/error.hpp>

#include "arch/isa/builtin/device_runtime.hpp"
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

void drain_stores(const Context& context) {
  if (MemoryPort* port = context.warp->block->share->port) port->drain(context);
}

uint64_t release(Context& context, unsigned lane, Arguments arguments) {
  // No store that is still on its way may reach the block's next owner.
  drain_stores(context);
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

/// The handle of a graph's condition is the address of its value.
uint64_t set_condition(Context& context, unsigned lane, Arguments arguments) {
  const auto value = static_cast<Word>(arguments[1]);
  write_bytes(context, lane, {Space::global, arguments[0]}, std::as_bytes(std::span(&value, 1)));
  drain_stores(context);
  return 0;
}

template <DeviceRuntime::Call kCall>
uint64_t call_runtime(Context& context, unsigned lane, Arguments arguments) {
  DeviceRuntime* runtime = context.warp->grid->launch.runtime;
  if (runtime == nullptr)
    throw InputError("a kernel that calls the device runtime needs 'heddle run' or 'heddle exec'");
  // A child sees all that its parent has written.
  drain_stores(context);
  return runtime->call(kCall, context, lane, arguments);
}

template <DeviceRuntime::Call kCall>
constexpr Builtin of_runtime(std::string_view name, unsigned argument_count,
                             unsigned result_bytes = 0) {
  return {name, argument_count, call_runtime<kCall>, Builtin::Reach::device_runtime, result_bytes};
}

using Call = DeviceRuntime::Call;
constexpr Builtin::Reach kDevice = Builtin::Reach::device;

constexpr std::array kBuiltins = {
    Builtin{"vprintf", 2, print},
    Builtin{"__assertfail", 5, fail_assertion},
    Builtin{"malloc", 1, allocate, kDevice},
    Builtin{"free", 1, release, kDevice},
    Builtin{"__nv_aligned_device_malloc_impl", 2, allocate_aligned, kDevice},
    Builtin{"__cuda_syscall_aligned_malloc", 2, allocate_aligned, kDevice},
    Builtin{"__cxa_pure_virtual", 0, call_missing_virtual},
    Builtin{"__cxa_deleted_virtual", 0, call_missing_virtual},
    Builtin{"cudaGraphSetConditional", 2, set_condition, kDevice},
    of_runtime<Call::get_parameter_buffer>("cudaGetParameterBuffer", 2),
    of_runtime<Call::launch>("cudaLaunchDevice", 6),
    of_runtime<Call::get_parameter_buffer>("__cudaCDP2GetParameterBuffer", 2),
    of_runtime<Call::launch>("__cudaCDP2LaunchDevice", 6),
    of_runtime<Call::get_parameter_buffer_v2>("__cudaCDP2GetParameterBufferV2", 4),
    of_runtime<Call::launch_v2>("__cudaCDP2LaunchDeviceV2", 2),
    of_runtime<Call::create_handle>("__cudaCDP2StreamCreateWithFlags", 2, 8),
    of_runtime<Call::destroy_handle>("__cudaCDP2StreamDestroy", 1),
    of_runtime<Call::wait_for_event>("__cudaCDP2StreamWaitEvent", 3),
    of_runtime<Call::create_handle>("__cudaCDP2EventCreateWithFlags", 2, 8),
    of_runtime<Call::destroy_handle>("__cudaCDP2EventDestroy", 1),
    of_runtime<Call::record_event>("__cudaCDP2EventRecord", 2),
    of_runtime<Call::record_event>("__cudaCDP2EventRecordWithFlags", 3),
    of_runtime<Call::copy>("__cudaCDP2MemcpyAsync", 5),
    of_runtime<Call::fill>("__cudaCDP2MemsetAsync", 4),
    of_runtime<Call::allocate>("__cudaCDP2Malloc", 2, 8),
    of_runtime<Call::free>("__cudaCDP2Free", 1),
    of_runtime<Call::get_device>("__cudaCDP2GetDevice", 1, 4),
    of_runtime<Call::get_device_count>("__cudaCDP2GetDeviceCount", 1, 4),
    of_runtime<Call::get_last_error>("__cudaCDP2GetLastError", 0),
    of_runtime<Call::peek_at_last_error>("__cudaCDP2PeekAtLastError", 0),
    of_runtime<Call::get_error_name>("__cudaCDP2GetErrorName", 1),
    of_runtime<Call::get_error_name>("__cudaCDP2GetErrorString", 1),
};

bool reaches(const Program& program, Builtin::Reach reach) {
  return std::ranges::any_of(program.calls->sites, [&](const CallSite& site) {
    return site.builtin != nullptr && site.builtin->reach >= reach;
  });
}

}  // namespace

const Builtin* Builtin::find(std::string_view function_name) {
  // With a default stream for each thread, that of the block only orders more.
  if (function_name.ends_with("_ptsz")) function_name.remove_suffix(5);
  for (const Builtin& builtin : kBuiltins) {
    if (builtin.name == function_name) return &builtin;
  }
  return nullptr;
}

bool reaches_beyond_sm(const Grid& grid) {
  const auto writes_at_once = [](const Operation& op) { return op.writes_at_once; };
  return grid.has_clusters() || reaches(grid.program, kDevice) ||
         std::ranges::any_of(grid.program.operations, writes_at_once);
}

bool uses_device_runtime(const Program& program) {
  return reaches(program, Builtin::Reach::device_runtime);
}

}  // namespace heddle::isa
