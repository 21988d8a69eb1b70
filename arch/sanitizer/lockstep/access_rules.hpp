// Which accesses to shared and global memory can depend on lockstep, which of them synchronise, and
// which races are of the kinds that programs run on purpose.
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "arch/sanitizer/lockstep/values.hpp"

namespace heddle::lockstep {

struct AccessRole {
  enum class Kind : uint8_t { none, load, store, atomic, async_copy };

  Kind kind = Kind::none;  ///< None also for an access that is there to synchronise.
  bool is_volatile = false;
  bool releases = false;  ///< It may tell others that the thread's earlier accesses are done.
  bool acquires = false;  ///< It may learn that of others.
  /// An access that could conflict comes before it with nothing to hold the warp together, or
  /// after.
  bool can_be_early = false;
  bool can_be_late = false;

  bool writes() const { return kind > Kind::load; }
};

class AccessRules {
 public:
  explicit AccessRules(const Graph& graph);

  bool has_hazards() const { return has_hazards_; }
  const AccessRole& role(Pc pc) const { return roles_[pc]; }

  /// Whether the answer can depend on lockstep putting `first` before `second`.
  bool order_matters(Pc first, Pc second, Space space);
  /// Whether it is written as warp-synchronous code is: volatile, at an address that no data picks.
  bool is_warp_synchronous(Pc pc) { return roles_[pc].is_volatile && !address_of(pc).is_data; }

 private:
  AccessRole classify(Pc pc);
  void mark_hazards();
  bool judge(Pc first, Pc second, Space space);
  bool judge_load(Pc load, Pc write, bool is_write_first, Space space);
  const Origins& address_of(Pc pc);

  const Graph& graph_;
  std::vector<AccessRole> roles_;
  bool has_hazards_ = false;
  std::map<Pc, Origins> addresses_;
  std::map<std::tuple<Pc, Pc, Space>, bool> verdicts_;
};

}  // namespace heddle::lockstep
