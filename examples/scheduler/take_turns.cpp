// A warp scheduler between round robin and greedy: a warp keeps its turn until it stalls or has
// issued scheduler.quantum operations, and the next ready warp then has one.
//
//   heddle run matmul --plugin take_turns.so --set scheduler.policy=take_turns
#include <heddle/plugin.hpp>

namespace {

const heddle::IntegerParameter kQuantum{"scheduler.quantum", 4, 1, 1024,
                                        "Operations in a turn of the take_turns policy"};

class TakeTurns final : public heddle::WarpScheduler {
 public:
  explicit TakeTurns(const heddle::Config& config) : quantum_(config[kQuantum]) {}

  size_t pick(const heddle::ReadyWarps& ready) override {
    const unsigned first = used_ < quantum_ ? slot_ : slot_ + 1;
    size_t index = 0;
    while (index < ready.size() && ready.slot(index) < first) ++index;
    if (index == ready.size()) index = 0;

    used_ = ready.slot(index) == slot_ && used_ < quantum_ ? used_ + 1 : 1;
    slot_ = ready.slot(index);
    if (used_ == 1) ++turns_;
    return index;
  }

 private:
  const uint64_t quantum_;
  unsigned slot_ = 0;  ///< Whose turn it is,
  uint64_t used_ = 0;  ///< and how much of it has gone.
  heddle::PolicyCounter turns_{"take_turns.turns", "turns", "Turns that warps began"};
};

const heddle::AddScheduler<TakeTurns> kTakeTurns{
    "take_turns", "Round robin, in turns of scheduler.quantum operations"};

}  // namespace
