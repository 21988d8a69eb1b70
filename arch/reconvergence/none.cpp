// The baseline without reconvergence. Each path runs on until it waits or exits, and paths become
// one again only when a barrier or a collective releases them together.
#include "arch/reconvergence/path_table.hpp"

namespace heddle {
namespace {

class NoReconvergence final : public PathTable, public Copyable<NoReconvergence> {
 public:
  void yield() override { requeue(); }
  Path select() override { return run_latest(); }

  /// A path has no join to remember.
  uint64_t storage_bits() const override { return sizes().entries * sizes().path(); }
};

const Registry<Reconvergence>::Add<NoReconvergence> kNone{
    "none", "Lanes meet again only at barriers and collectives"};

}  // namespace
}  // namespace heddle
