#include "runtime/results/trace/mask_trace.hpp"

#include <fmt/format.h>

#include <ostream>
#include <vector>

#include "arch/state/block.hpp"
#include "arch/state/grid.hpp"

namespace heddle {
namespace {

class MaskTrace final : public Observer {
 public:
  explicit MaskTrace(std::ostream& out) : out_(out) {}

  void begin_launch(Grid& grid) override {
    program_ = &grid.program;
    width_ = std::min(grid.width, grid.threads_per_block);
    retired_by_.assign(program_->operations.size(), {});
    for (const Instruction& instruction : program_->instructions) {
      if (instruction.counted_at != kNoPc)
        retired_by_[instruction.counted_at].push_back(&instruction);
    }
    out_ << fmt::format(
        "kernel {}, grid {}, block {}\n{:>8} {:>5} {:>4} {:>5}  {:<{}}  instruction\n",
        program_->signature.name, to_string(grid.launch.grid), to_string(grid.launch.block),
        "cycle", "block", "warp", "line", "mask", width_);
  }

  void end_launch(Grid& /*grid*/) override { out_.flush(); }

  void issue(const Warp& warp, const Operation& operation, LaneMask /*enabled*/) override {
    for (const Instruction* instruction : retired_by_[program_->pc_of(operation)]) {
      out_ << fmt::format("{} {:>5}  {:<4}  {}\n", place(warp), instruction->line,
                          warp.path.lanes.to_binary(width_), instruction->text);
    }
  }

  void pushed(const Warp& warp, const StackEntry& entry) override { show("push", warp, entry); }
  void popped(const Warp& warp, const StackEntry& entry) override { show("pop", warp, entry); }

 private:
  static std::string place(const Warp& warp) {
    return fmt::format("{:>8} {:>5} {:>4}", warp.now, warp.block->number, warp.index);
  }

  std::string describe(const StackEntry& entry) const {
    // An entry whose lanes have all exited may stand past the last operation.
    const Pc pc = std::min<Pc>(entry.path.at.pc, program_->operations.size() - 1);
    return fmt::format("(line {}, {})", program_->origin(program_->operations[pc]).line,
                       entry.path.lanes.to_binary(width_));
  }

  void show(const char* event, const Warp& warp, const StackEntry& entry) {
    out_ << fmt::format("{} {:>5}  {}; stack, top first:", place(warp), event, describe(entry));
    for (const StackEntry& held : warp.reconvergence->entries()) out_ << ' ' << describe(held);
    out_ << '\n';
  }

  std::ostream& out_;
  const Program* program_ = nullptr;
  unsigned width_ = 0;
  /// By Pc. Lowering may fold several instructions into one operation.
  std::vector<std::vector<const Instruction*>> retired_by_;
};

}  // namespace

std::unique_ptr<Observer> make_mask_trace(std::ostream& out) {
  return std::make_unique<MaskTrace>(out);
}

}  // namespace heddle
