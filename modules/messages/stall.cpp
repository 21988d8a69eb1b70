#include "modules/messages/stall.hpp"

#include <stdexcept>

namespace heddle {

CounterInfo counter_of(Stall stall) {
  switch (stall) {
    case Stall::memory_busy:
      return {"issue_slots.stalls.memory_busy", "slots",
              "Ready warps found the load/store unit busy"};
    case Stall::shuffle_busy:
      return {"issue_slots.stalls.shuffle_busy", "slots",
              "Ready warps found the shuffle unit busy"};
    case Stall::execution_busy:
      return {"issue_slots.stalls.execution_busy", "slots",
              "Ready warps found their arithmetic unit busy"};
    case Stall::memory_dependency:
      return {"issue_slots.stalls.memory_dependency", "slots",
              "Warps waited for a load, an atomic or an mbarrier"};
    case Stall::shuffle_dependency:
      return {"issue_slots.stalls.shuffle_dependency", "slots", "Warps waited for a shuffle"};
    case Stall::execution_dependency:
      return {"issue_slots.stalls.execution_dependency", "slots", "Warps waited for arithmetic"};
    case Stall::fence:
      return {"issue_slots.stalls.fence", "slots",
              "Warps waited for their earlier accesses, at a fence or for asynchronous copies"};
    case Stall::bulk_copy:
      return {"issue_slots.stalls.bulk_copy", "slots", "Warps waited for a group of bulk copies"};
    case Stall::wgmma:
      return {"issue_slots.stalls.wgmma", "slots", "Warps waited for a group of wgmma"};
    case Stall::branch:
      return {"issue_slots.stalls.branch", "slots", "Warps waited for a branch or the SIMT stack"};
    case Stall::instruction_fetch:
      return {"issue_slots.stalls.instruction_fetch", "slots",
              "Instruction buffers were empty, after a flush or a cache miss"};
    case Stall::sleep:
      return {"issue_slots.stalls.sleep", "slots", "Warps were in nanosleep"};
    case Stall::collective_wait:
      return {"issue_slots.stalls.collective_wait", "slots",
              "Warps waited for the members of a collective, which were in other hardware warps or "
              "paths"};
    case Stall::barrier:
      return {"issue_slots.stalls.barrier", "slots", "Warps waited at a barrier or in setmaxnreg"};
    case Stall::drain:
      return {"issue_slots.stalls.drain", "slots", "Exited warps had operations in flight"};
    case Stall::register_banks:
      return {"issue_slots.stalls.register_banks", "slots",
              "Operands were queueing for register banks, so ready warps found no free collector"};
    case Stall::throttled:
      return {"issue_slots.stalls.throttled", "slots",
              "The scheduling policy or scheduler.max_active_warps held back a warp"};
    case Stall::compaction:
      return {"issue_slots.stalls.compaction", "slots",
              "Ready warps waited for the others on their shared stack"};
    case Stall::no_warp:
      return {"issue_slots.stalls.no_warp", "slots", "The scheduler had no warp"};
  }
  throw std::logic_error("no such cause of a stall");
}

std::string_view name(Stall stall) { return counter_of(stall).name.substr(kStallPrefix.size()); }

}  // namespace heddle
