#include "arch/lowering/routine.hpp"

namespace heddle::lowering {

bool Node::is_pure() const {
  const bool computes = operation.pipe <= Pipe::sfu && operation.control == Control::none &&
                        operation.access == AccessKind::none;
  return computes && !has_effects && !operation.reads_clock && !destinations.empty();
}

bool Node::ends_block() const {
  const Control control = operation.control;
  return (control >= Control::branch && control <= Control::exit) || !falls_through();
}

bool Node::falls_through() const {
  const Control control = operation.control;
  const bool leaves = control == Control::branch || control == Control::jump ||
                      control == Control::ret || control == Control::exit || is("trap");
  return operation.guarded || !leaves;
}

}  // namespace heddle::lowering
