// Blocks in order. The first wave goes round the SMs, and later blocks go where one has ended.
#include <heddle/dispatch.hpp>

namespace heddle {
namespace {

class RoundRobin final : public DispatchPolicy {
 public:
  std::optional<BlockPlacement> pick(const DispatchView& view) override {
    return BlockPlacement{view.next_block, view.longest_free};
  }
};

const Registry<DispatchPolicy>::Add<RoundRobin> kRoundRobin{
    "round_robin", "The next block, to the SM that has had room longest"};

}  // namespace
}  // namespace heddle
