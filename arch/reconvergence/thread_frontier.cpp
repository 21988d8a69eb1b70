// Thread frontiers (Diamos et al., MICRO 2011), with the program's order as the priority: the path
// that is furthest behind runs, so it catches up with the others and merges with them. That meets
// earlier than the post-dominator in unstructured code.
#include "arch/reconvergence/logical_warps.hpp"
#include "arch/reconvergence/path_table.hpp"

namespace heddle {
namespace {

class ThreadFrontier final : public PathTable, public Copyable<ThreadFrontier> {
 public:
  explicit ThreadFrontier(const Config& config) : logical_width_(logical_width(config)) {}

  void yield() override { passed_over_ |= logical_warps_of(paths_.back().lanes, logical_width_); }

  Path select() override {
    merge_paths();
    size_t first = furthest_behind();
    if (first == paths_.size()) {
      passed_over_ = {};
      first = furthest_behind();
    }
    return first == paths_.size() ? Path{} : run(first);
  }

  /// A path's place is also its priority. One more mask is of the lanes that are passed over.
  uint64_t storage_bits() const override { return sizes().entries * sizes().path() + sizes().mask; }

 private:
  void reset(LaneMask lanes) override {
    PathTable::reset(lanes);
    passed_over_ = {};
  }

  size_t furthest_behind() const {
    size_t first = paths_.size();
    for (size_t i = 0; i < paths_.size(); ++i) {
      if (!is_runnable(paths_[i]) || paths_[i].lanes.overlaps(passed_over_)) continue;
      if (first == paths_.size() || paths_[i].at.is_behind(paths_[first].at)) first = i;
    }
    return first;
  }

  void merge_paths() {
    for (size_t i = paths_.size(); i-- > 1;) {
      if (!is_runnable(paths_[i])) continue;
      for (size_t j = 0; j < i; ++j) {
        if (paths_[j].at != paths_[i].at || !is_runnable(paths_[j])) continue;
        paths_[j].lanes |= paths_[i].lanes;
        remove(i);
        break;
      }
    }
  }

  unsigned logical_width_;
  LaneMask passed_over_;  ///< Logical warps that have yielded, for as long as others can run.
};

const Registry<Reconvergence>::Add<ThreadFrontier> kThreadFrontier{
    "thread_frontier", "The path with the lowest PC runs, and paths at the same PC merge"};

}  // namespace
}  // namespace heddle
