// Where a thread can go from an operation without leaving its function.
#pragma once

#include "arch/program/program.hpp"

namespace heddle {

template <class Visit>
void for_each_successor(const Program& program, Pc pc, const Visit& visit) {
  const Operation& op = program.operations[pc];
  if (op.control == Control::branch) visit(op.target);
  if (op.control == Control::jump) {
    for (uint32_t i = 0; i < op.mode; ++i) visit(program.jump_targets[op.offset + i]);
  }
  const bool leaves = op.control == Control::branch || op.control == Control::jump ||
                      op.control == Control::ret || op.control == Control::exit;
  if (op.guarded || !leaves) visit(pc + 1);
}

}  // namespace heddle
