// A load of a kernel's parameter by name. Hardware reads it from the constant bank as an operand,
// so here it is a move from the constant pool and never reaches the load/store unit.
#pragma once

namespace heddle::lowering {

class Binder;

/// False, with nothing taken, if the statement is anything else.
bool lower_parameter_load(Binder& binder);

}  // namespace heddle::lowering
