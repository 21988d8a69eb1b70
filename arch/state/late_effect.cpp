#include "arch/state/late_effect.hpp"

#include "arch/state/warp.hpp"

namespace heddle {

LateEffect& LateEffects::open(Warp& warp, const Operation& operation, LaneMask lanes,
                              LateEffect::Action action) {
  LateEffect& effect = pool_.take();
  effect.operation = &operation;
  effect.warp = &warp;
  effect.lanes = lanes;
  effect.action = action;
  effect.performed = {};
  effect.is_due = false;
  if (action != nullptr) {
    hold(effect);
    warp.late.push_back(&effect);
  }
  return effect;
}

void LateEffects::complete(LateEffect& effect) {
  effect.is_due = true;
  ArenaVector<LateEffect*>& pending = effect.warp->late;
  bool follows_copy = false;
  for (auto next = pending.begin(); next != pending.end();) {
    LateEffect& each = **next;
    const AccessKind access = each.operation->access;
    if (!each.is_due || (access == AccessKind::async_arrive && follows_copy)) {
      follows_copy |= access == AccessKind::async_copy;
      ++next;
      continue;
    }
    next = pending.erase(next);
    each.action(each);
    let_go(each);
  }
}

}  // namespace heddle
