#include "arch/program/last_uses.hpp"

#include <algorithm>
#include <utility>

#include "arch/program/successors.hpp"

namespace heddle {
namespace {

using PcLists = std::vector<std::vector<Pc>>;

PcLists predecessors_in(const Program& program) {
  PcLists predecessors(program.operations.size());
  for (Pc pc = 0; pc < predecessors.size(); ++pc) {
    for_each_successor(program, pc, [&](Pc next) { predecessors.at(next).push_back(pc); });
  }
  return predecessors;
}

/// For each general register, the operations that read or write it.
PcLists users_in(const Program& program) {
  PcLists users(program.registers);
  for (Pc pc = 0; pc < program.operations.size(); ++pc) {
    for (const Row row : program.operations[pc].hazards()) {
      if (row.kind() != Row::Kind::general) continue;
      std::vector<Pc>& known = users.at(row.index());
      if (known.empty() || known.back() != pc) known.push_back(pc);
    }
  }
  return users;
}

bool names(std::span<const Row> rows, Row row) { return std::ranges::count(rows, row) != 0; }

}  // namespace

/// Each register is followed back from its reads, which costs time only where it is live.
LastUses::LastUses(const Program& program) : dead_after_(program.operations.size()) {
  const PcLists predecessors = predecessors_in(program);
  const PcLists users = users_in(program);
  // By operation, the latest register that was found live after it.
  std::vector<uint32_t> live_after(program.operations.size(), program.registers);
  for (uint32_t index = 0; index < program.registers; ++index) {
    const Row row(Row::Kind::general, index);
    std::vector<Pc> live_before = users[index];
    std::erase_if(live_before, [&](Pc pc) { return !names(program.operations[pc].reads(), row); });
    while (!live_before.empty()) {
      const Pc next = live_before.back();
      live_before.pop_back();
      for (const Pc pc : predecessors[next]) {
        if (std::exchange(live_after[pc], index) == index) continue;
        const Operation& operation = program.operations[pc];
        if (operation.guarded || !names(operation.destinations(), row)) live_before.push_back(pc);
      }
    }
    for (const Pc pc : users[index]) {
      if (live_after[pc] != index) dead_after_[pc].push_back(row);
    }
  }
}

}  // namespace heddle
