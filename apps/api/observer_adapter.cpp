#include "apps/api/observer_adapter.hpp"

#include <map>
#include <tuple>
#include <utility>

#include "arch/state/block.hpp"
#include "arch/state/grid.hpp"
#include "support/blame.hpp"
#include "support/demangle.hpp"

namespace heddle::v1 {
namespace {

constexpr const char* kObserver = "an observer";

/// What only an instruction's own operations can tell.
struct Effect {
  LaneMask enabled;
  Footprint footprint{};
};

}  // namespace

struct LaunchEvent::State {
  const Grid& grid;
  std::string kernel;
};

struct InstructionEvent::State {
  uint64_t block = 0;
  unsigned warp = 0;
  unsigned sm = 0;
  Cycle cycle = 0;
  LaneMask live;
  LaneMask active;
  const Instruction* instruction = nullptr;
  const Effect* effect = nullptr;  ///< Null for one with no guard and no access.
};

namespace {

/// An instruction is reported at the operation that retires it, which keeps program order. Its own
/// operations may have been scheduled earlier, so their effects wait until then.
class Adapter final : public heddle::Observer {
 public:
  explicit Adapter(std::shared_ptr<v1::Observer> observer) : observer_(std::move(observer)) {}

  void begin_launch(Grid& grid) override {
    program_ = &grid.program;
    issued_ = nullptr;
    effects_.clear();
    retired_by_.assign(program_->operations.size(), {});
    for (const Instruction& instruction : program_->instructions) {
      if (instruction.counted_at != kNoPc)
        retired_by_[instruction.counted_at].push_back(&instruction);
    }
    const LaunchEvent::State launch{grid, short_name(program_->signature.name)};
    blaming(kObserver, [&] { observer_->begin_launch(LaunchEvent(launch)); });
  }

  void issue(const Warp& warp, const Operation& operation, LaneMask enabled) override {
    issued_ = &operation;
    event_ = {warp.block->number, warp.index, warp.block->sm, warp.now, warp.live, warp.path.lanes};
    const Instruction& origin = program_->origin(operation);
    // A collective may run long after it issues, and once for each logical warp.
    const bool accesses =
        operation.access != AccessKind::none && operation.control == Control::none && enabled.any();
    if (accesses || (operation.guarded && origin.text.starts_with('@')))
      effects_.try_emplace(key(origin), Effect{enabled});
    if (!accesses) retire();
  }

  void executed(const Context& context) override {
    if (context.operation != issued_) return;
    effects_.at(key(program_->origin(*issued_))).footprint = *context.footprint;
    retire();
  }

  void end_launch(Grid& /*grid*/) override {
    if (issued_ != nullptr) retire();  // The access that faulted.
    blaming(kObserver, [&] { observer_->end_launch(); });
  }

 private:
  using Key = std::tuple<uint64_t, unsigned, uint64_t, const Instruction*>;

  Key key(const Instruction& instruction) const {
    return {event_.block, event_.warp, event_.active.bits(), &instruction};
  }

  void retire() {
    const Pc pc = program_->pc_of(*std::exchange(issued_, nullptr));
    for (const Instruction* instruction : retired_by_[pc]) {
      const auto effect = effects_.extract(key(*instruction));
      event_.instruction = instruction;
      event_.effect = effect ? &effect.mapped() : nullptr;
      blaming(kObserver, [&] { observer_->instruction(InstructionEvent(event_)); });
    }
  }

  const std::shared_ptr<v1::Observer> observer_;
  const Program* program_ = nullptr;
  std::vector<std::vector<const Instruction*>> retired_by_;  ///< By Pc.
  const Operation* issued_ = nullptr;                        ///< While its addresses are awaited.
  InstructionEvent::State event_;
  std::map<Key, Effect> effects_;
};

}  // namespace

std::unique_ptr<heddle::Observer> adapt(std::shared_ptr<Observer> observer) {
  return std::make_unique<Adapter>(std::move(observer));
}

std::string_view LaunchEvent::kernel() const { return state_.kernel; }
std::string_view LaunchEvent::file() const { return state_.grid.program.file; }
uint64_t LaunchEvent::blocks() const { return state_.grid.launch.grid.volume(); }
unsigned LaunchEvent::threads_per_block() const { return state_.grid.threads_per_block; }
unsigned LaunchEvent::warp_width() const { return state_.grid.width; }

std::string_view InstructionEvent::text() const { return state_.instruction->text; }
unsigned InstructionEvent::line() const { return state_.instruction->line; }
uint64_t InstructionEvent::block() const { return state_.block; }
unsigned InstructionEvent::warp() const { return state_.warp; }
unsigned InstructionEvent::sm() const { return state_.sm; }
uint64_t InstructionEvent::cycle() const { return state_.cycle; }
Mask InstructionEvent::live() const { return state_.live.bits(); }
Mask InstructionEvent::active() const { return state_.active.bits(); }

Mask InstructionEvent::enabled() const {
  return state_.effect != nullptr ? state_.effect->enabled.bits() : active();
}

Mask InstructionEvent::accessing(Space space) const {
  if (state_.effect == nullptr) return 0;
  const Footprint& f = state_.effect->footprint;
  return std::array{f.global, f.shared, f.local, f.constant, f.param}
      .at(static_cast<size_t>(space))
      .bits();
}

uint64_t InstructionEvent::address(unsigned lane) const {
  return state_.effect != nullptr ? state_.effect->footprint.addresses.at(lane) : 0;
}

unsigned InstructionEvent::access_bytes() const {
  if (state_.effect == nullptr || state_.effect->footprint.accessed().none()) return 0;
  return state_.effect->footprint.bytes;
}

}  // namespace heddle::v1
