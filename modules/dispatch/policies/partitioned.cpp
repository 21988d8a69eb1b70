// Distributed scheduling (Arunkumar et al., ISCA 2017), by SM: each has a contiguous share of the
// grid. That keeps neighbours together, and leaves an SM idle once its own share is done.
#include <algorithm>
#include <heddle/dispatch.hpp>
#include <vector>

namespace heddle {
namespace {

class Partitioned final : public DispatchPolicy {
 public:
  Partitioned() {
    on<event::LaunchStart>([this](const auto& /*launch*/) { next_.clear(); });
  }

  std::optional<BlockPlacement> pick(const DispatchView& view) override {
    const size_t sms = view.room.size();
    const uint64_t blocks = view.grid.volume();
    const auto first_of = [&](size_t sm) { return blocks / sms * sm + std::min(sm, blocks % sms); };
    if (next_.empty()) {
      for (size_t sm = 0; sm < sms; ++sm) next_.push_back(first_of(sm));
      turn_ = 0;
    }
    for (size_t i = 0; i < sms; ++i) {
      const unsigned sm = (turn_ + i) % sms;
      if (view.room[sm] == 0 || next_[sm] == first_of(sm + 1)) continue;
      turn_ = sm + 1;
      return BlockPlacement{next_[sm]++, sm};
    }
    return std::nullopt;
  }

  /// A block's number for each SM.
  uint64_t storage_bits() const override { return 32 * config().number("gpu.sm_count"); }

 private:
  std::vector<uint64_t> next_;  ///< By SM.
  unsigned turn_ = 0;
};

const Registry<DispatchPolicy>::Add<Partitioned> kPartitioned{
    "partitioned", "Each SM runs a contiguous share of the grid, in order"};

}  // namespace
}  // namespace heddle
