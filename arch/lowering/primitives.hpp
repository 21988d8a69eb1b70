// The few operations that lowering makes up itself, for what no PTX instruction spells out.
#pragma once

#include <vector>

#include "arch/lowering/routine.hpp"

namespace heddle::lowering {

/// Copies each source to the destination of the same index. None may be both.
void copy_rows(Context& context);

/// `terms` are the words of two integers, each as wide as `sum`: one word or two.
Node make_add(std::vector<Value> sum, std::vector<Value> terms, const Config& config);
Node make_not(Value inverse, Value predicate, const Config& config);

}  // namespace heddle::lowering
