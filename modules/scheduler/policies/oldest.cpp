// Always the ready warp that has been resident longest.
#include <heddle/scheduler.hpp>

namespace heddle {
namespace {

class OldestFirst final : public WarpScheduler {
 public:
  size_t pick(const ReadyWarps& ready) override { return ready.oldest(); }
};

const Registry<WarpScheduler>::Add<OldestFirst> kOldest{"oldest", "Oldest first"};

}  // namespace
}  // namespace heddle
