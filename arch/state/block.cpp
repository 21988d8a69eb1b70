#include "arch/state/block.hpp"

#include <algorithm>
#include <memory>

#include "arch/execution/observer.hpp"
#include "arch/isa/special_register.hpp"
#include "arch/state/grid.hpp"

namespace heddle {
namespace {

/// Tells the launch's observers of one warp's pushes and pops.
class ObservedStack final : public StackListener {
 public:
  explicit ObservedStack(const Warp& warp) : warp_(warp) {}

  void pushed(const StackEntry& entry) override {
    for (Observer* observer : warp_.grid->observers) observer->pushed(warp_, entry);
  }
  void popped(const StackEntry& entry) override {
    for (Observer* observer : warp_.grid->observers) observer->popped(warp_, entry);
  }

 private:
  const Warp& warp_;
};

/// Rows start on host cache lines, so that no vector load straddles two.
constexpr size_t kAlignment = 64;

}  // namespace

Block::Block(Grid& owner)
    : grid(owner),
      warps(grid.warps_per_block),
      shared(isa::shared_bytes_with_reserve(grid)),
      registers_(size_t{grid.warps_per_block} * grid.program.warp_rows * grid.stride +
                 kAlignment / sizeof(Word)) {
  const Config& config = grid.environment.config;
  const auto make_policy = Registry<Reconvergence>::factory(config[kReconvergencePolicy]);
  void* start = registers_.data();
  size_t room = registers_.size() * sizeof(Word);
  auto* registers = static_cast<Word*>(std::align(kAlignment, room - kAlignment, start, room));
  for (unsigned i = 0; i < warps.size(); ++i) {
    Warp& warp = warps[i];
    warp.registers = registers + size_t{i} * grid.program.warp_rows * grid.stride;
    warp.grid = &grid;
    warp.block = this;
    warp.reconvergence = make_policy(config);
    warp.index = i;
    warp.first_thread = i * grid.width;
    warp.targets = &targets_;
    if (!grid.observers.empty()) {
      warp.reconvergence->listen(
          listeners_.emplace_back(std::make_unique<ObservedStack>(warp)).get());
    }
  }
}

void Block::start(uint64_t block_number, unsigned sm_number) {
  number = block_number;
  index = grid.launch.grid.point(block_number);
  sm = sm_number;
  std::fill(shared.begin(), shared.end(), std::byte{0});
  std::fill(registers_.begin(), registers_.end(), 0);
  local.reset(grid.threads_per_block, grid.program.frame_bytes);
  for (Warp& warp : warps) start_warp(warp);
  for (Observer* observer : grid.observers) observer->begin_block(*this);
}

void Block::start_warp(Warp& warp) const {
  warp.live = LaneMask::first(std::min(grid.width, grid.threads_per_block - warp.first_thread));
  warp.waiting = {};
  warp.operations = 0;
  warp.spin = 0;
  warp.idle.reset(warp.live);
  warp.calls.clear();
  warp.reconvergence->start(warp.live);
  warp.path = warp.reconvergence->select();
  isa::load_special_rows(warp, grid.program.specials);
}

}  // namespace heddle
