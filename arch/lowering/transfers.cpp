#include "arch/lowering/transfers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "arch/isa/builtin/builtin.hpp"
#include "arch/program/call_table.hpp"
#include "arch/state/block.hpp"
#include "arch/state/grid.hpp"
#include "arch/state/grid_share.hpp"

namespace heddle::lowering {
namespace {

constexpr unsigned kStackAlignment = 16;
constexpr size_t kMaxBuiltinArguments = 8;

/// A whole word, the usual case, takes no call.
void copy_part(void* to, const void* from, size_t bytes) {
  if (bytes == sizeof(Word)) {
    std::memcpy(to, from, sizeof(Word));
  } else {
    std::memcpy(to, from, bytes);
  }
}

size_t bytes_in(const std::vector<Slot>& slots) {
  size_t bytes = 0;
  for (const Slot& slot : slots) bytes += slot.bytes;
  return bytes;
}

/// One lane's registers and stack.
class Thread {
 public:
  Thread(const Context& context, unsigned lane)
      : context_(context),
        lane_(lane),
        number_(context.first_thread + lane),
        local_(context.warp->block->local),
        frame_pointer_(context.row(context.warp->grid->program.calls->frame_pointer)[lane]) {}

  Word& word(Row row) const { return context_.row(row)[lane_]; }
  Word& frame_pointer() const { return frame_pointer_; }
  size_t stack_pointer() const { return local_.of(number_).size(); }
  void set_stack_pointer(size_t bytes) const { local_.resize(number_, bytes); }

  void load(const Slot& slot, void* to, size_t bytes) const {
    if (bytes == 0) return;
    if (slot.rows.empty()) std::memcpy(to, in_frame(slot, bytes), bytes);
    const size_t step = slot.bytes_per_row;
    for (size_t i = 0; i < slot.rows.size() && step * i < bytes; ++i) {
      copy_part(static_cast<std::byte*>(to) + step * i, &word(slot.rows[i]),
                std::min(step, bytes - step * i));
    }
  }

  void store(const Slot& slot, const void* from, size_t bytes) const {
    if (bytes == 0) return;
    if (slot.rows.empty()) std::memcpy(in_frame(slot, bytes), from, bytes);
    const size_t step = slot.bytes_per_row;
    for (size_t i = 0; i < slot.rows.size() && step * i < bytes; ++i) {
      copy_part(&word(slot.rows[i]), static_cast<const std::byte*>(from) + step * i,
                std::min(step, bytes - step * i));
    }
  }

  /// The values pass through a buffer because the two sides may share registers.
  void gather(const std::vector<Slot>& slots, std::vector<std::byte>& buffer) const {
    size_t used = 0;
    for (const Slot& slot : slots) {
      load(slot, buffer.data() + used, slot.bytes);
      used += slot.bytes;
    }
  }

  void scatter(const std::vector<std::byte>& buffer, const std::vector<Slot>& slots) const {
    size_t used = 0;
    for (const Slot& slot : slots) {
      if (used + slot.bytes > buffer.size()) {
        context_.fault(FaultKind::illegal_instruction, lane_,
                       "the function that was called does not match the call's prototype");
      }
      // A slot without a size takes all the rest: the arguments of a variadic function.
      store(slot, buffer.data() + used, slot.bytes == 0 ? buffer.size() - used : slot.bytes);
      used += slot.bytes;
    }
  }

 private:
  std::byte* in_frame(const Slot& slot, size_t bytes) const {
    const size_t offset = size_t{frame_pointer_} + slot.offset;
    if (offset + bytes > stack_pointer()) {
      context_.fault(FaultKind::bad_address, lane_, "a parameter lies beyond the top of the stack");
    }
    return local_.of(number_).data() + offset;
  }

  const Context& context_;
  unsigned lane_;
  unsigned number_;
  LocalMemory& local_;
  Word& frame_pointer_;
};

const LinkedFunction& pointed_to(const Context& context, const CallTable& table, unsigned lane) {
  const Address pointer = Address{context.source(1)[lane]} << 32 | context.source(0)[lane];
  for (const LinkedFunction& function : table.functions) {
    if (function.address == pointer && function.is_indirect_target) return function;
  }
  context.fault(FaultKind::illegal_instruction, lane,
                fmt::format("{:#x} is not the address of a function that fits this call", pointer));
}

}  // namespace

void jump_by_index(Context& context) {
  const Operation& op = *context.operation;
  for (const unsigned lane : context.lanes) {
    const Word index = context.source(0)[lane];
    if (index >= op.mode) {
      context.fault(
          FaultKind::illegal_instruction, lane,
          fmt::format("index {} is past the end of a list of {} targets", index, op.mode));
    }
    context.warp->block->share->targets[lane] =
        context.warp->grid->program.jump_targets[op.offset + index];
  }
}

[[gnu::flatten]] void call_function(Context& context) {
  const Program& program = context.warp->grid->program;
  const CallTable& table = *program.calls;
  const CallSite& site = table.sites[context.operation->mode];
  const uint64_t stack_limit =
      table.one_frame_each +
      std::max(table.recursion_bytes, context.warp->grid->launch.stack_bytes);
  std::vector<std::byte> arguments(bytes_in(site.arguments));
  for (const unsigned lane : context.lanes) {
    const Thread thread(context, lane);
    const LinkedFunction& callee =
        site.is_indirect ? pointed_to(context, table, lane) : table.functions[site.callee];
    thread.gather(site.arguments, arguments);

    CallStack::Lane& stack = context.warp->calls.of(lane);
    const auto top = static_cast<Word>(thread.stack_pointer());
    const uint64_t frame = round_up(top, std::max(callee.frame_alignment, kStackAlignment));
    const bool is_variadic = !callee.parameters.empty() && callee.parameters.back().bytes == 0;
    const uint64_t end = frame + callee.frame_bytes + (is_variadic ? arguments.size() : 0);
    if (end + stack.bytes() > stack_limit) {
      context.fault(
          FaultKind::stack_overflow, lane,
          fmt::format("the stack overflows {} calls deep; thread.stack_size sets its size",
                      stack.frames.size() + 1));
    }
    stack.frames.push_back({program.pc_of(*context.operation) + 1, thread.frame_pointer(), top});
    for (const Row row : site.saved) stack.saved.push_back(thread.word(row));
    thread.set_stack_pointer(end);
    thread.frame_pointer() = static_cast<Word>(frame);

    thread.scatter(arguments, callee.parameters);
    context.warp->block->share->targets[lane] = callee.entry;
  }
}

[[gnu::flatten]] void return_to_caller(Context& context) {
  const Program& program = context.warp->grid->program;
  const std::vector<CallSite>& sites = program.calls->sites;
  const std::vector<Slot>& returned = sites[context.operation->mode].arguments;
  std::vector<std::byte> results(bytes_in(returned));
  for (const unsigned lane : context.lanes) {
    const Thread thread(context, lane);
    thread.gather(returned, results);

    CallStack::Lane& stack = context.warp->calls.of(lane);
    const CallStack::Frame frame = stack.frames.back();
    stack.frames.pop_back();
    const CallSite& call = sites[program.operations[frame.return_pc - 1].mode];
    for (auto row = call.saved.rbegin(); row != call.saved.rend(); ++row) {
      thread.word(*row) = stack.saved.back();
      stack.saved.pop_back();
    }
    thread.set_stack_pointer(frame.stack_pointer);
    thread.frame_pointer() = frame.frame_pointer;

    thread.scatter(results, call.results);
    context.warp->block->share->targets[lane] = frame.return_pc;
  }
}

void call_builtin(Context& context) {
  const CallSite& site = context.warp->grid->program.calls->sites[context.operation->mode];
  for (const unsigned lane : context.lanes) {
    const Thread thread(context, lane);
    std::array<uint64_t, 2 * kMaxBuiltinArguments> words{};
    size_t count = 0;
    for (const Slot& slot : site.arguments) {
      thread.load(slot, &words.at(count), std::min(slot.bytes, 16U));  // A dim3 takes two.
      count += slot.bytes > 8 ? 2 : 1;
    }
    const uint64_t result = site.builtin->function(context, lane, words);
    for (const Slot& slot : site.results) thread.store(slot, &result, std::min(slot.bytes, 8U));
  }
}

}  // namespace heddle::lowering
