// The few operations that lowering makes up itself, for what no PTX instruction spells out.
#pragma once

#include <vector>

#include "arch/lowering/routine.hpp"

namespace heddle::lowering {

/// Copies each source to the destination of the same index. None may be both.
void copy_rows(Context& context);

/// Runs the `mode` parts of a fused operation, which start at `offset` in Program::parts.
void run_parts(Context& context);

/// Of one word or two.
Node make_copy(std::vector<Value> destinations, std::vector<Value> sources, const Config& config);
/// It takes the time of an instruction on `pipe`, and computes nothing.
Node make_filler(Pipe pipe, Value destination, std::vector<Value> sources);
/// The halves of a 64-bit sum or difference. `low` is {result, carry}, and `high` is {a, b, carry}.
Node make_low_half(bool subtracts, std::vector<Value> low, Value a, Value b, const Config& config);
Node make_high_half(bool subtracts, Value result, std::vector<Value> high, const Config& config);
/// `terms` are the words of two integers, each as wide as `sum`: one word or two.
Node make_add(std::vector<Value> sum, std::vector<Value> terms, const Config& config);
/// `terms` are the two words of a base, a signed index and the size of an element.
Node make_element_address(std::vector<Value> address, std::vector<Value> terms,
                          const Config& config);
Node make_zero_extension(Value word, Value half, const Config& config);
Node make_not(Value inverse, Value predicate, const Config& config);

}  // namespace heddle::lowering
