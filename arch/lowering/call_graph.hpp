// The functions that one kernel can reach, and how they share the thread's registers.
//
// A function's registers lie in a window above those that its callers keep live, so an ordinary
// call saves nothing. Where the graph has a cycle no such place exists, and the call that closes
// the cycle saves the caller's live registers that the callee could overwrite.
#pragma once

#include <unordered_map>
#include <vector>

#include "arch/lowering/allocator.hpp"

namespace heddle::lowering {

struct Compiled {
  Routine routine;
  Allocation allocation;
};

class CallGraph {
 public:
  struct Member {
    const Compiled* compiled = nullptr;
    ByFile<unsigned> base{};   ///< Its first register.
    ByFile<unsigned> reach{};  ///< The lowest register that a call of it may overwrite.
    bool is_indirect_target = false;
  };

  /// The kernel comes first.
  explicit CallGraph(const std::vector<const Compiled*>& functions);

  const std::vector<Member>& members() const { return members_; }
  unsigned index_of(const Symbol* function) const { return indices_.at(function->function); }
  /// The registers that all windows together span.
  ByFile<unsigned> counts() const;
  /// The registers, counted from the kernel's first, that one of a member's calls must save.
  ByFile<std::vector<unsigned>> saved(const Member& caller, unsigned call) const;

 private:
  void place_windows();
  void find_reach();

  std::vector<Member> members_;
  std::unordered_map<const ptx::Function*, unsigned> indices_;
  std::vector<std::vector<unsigned>> callees_;
};

}  // namespace heddle::lowering
