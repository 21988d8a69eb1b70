// The few operations that lowering makes up itself, for what no PTX instruction spells out.
#pragma once

#include <vector>

#include "arch/lowering/routine.hpp"

namespace heddle::lowering {

/// Copies each source to the destination of the same index, all at once.
void copy_rows(Context& context);

Node make_copy(std::vector<Value> destinations, std::vector<Value> sources, const Config& config);
/// It takes the time of an instruction on `pipe`, and computes nothing.
Node make_filler(Pipe pipe, OccurrenceId origin, Value destination = {},
                 std::vector<Value> sources = {});
/// A filler that stays only as long as its block needs a node to count instructions at.
Node make_placeholder(OccurrenceId origin);
Node make_branch(BlockId target, OccurrenceId origin);
/// The passes take it for the PTX instruction `opcode`, one of add, sub, mul, mad, shl, and, or and
/// xor, on 32 bits. A sum may also have 64.
Node make_integer(std::string_view opcode, std::vector<Value> result, std::vector<Value> operands,
                  const Config& config);
/// The halves of a 64-bit sum or difference. `low` is {result, carry}, and `high` is {a, b, carry}.
Node make_low_half(bool subtracts, std::vector<Value> low, Value a, Value b, const Config& config);
Node make_high_half(bool subtracts, Value result, std::vector<Value> high, const Config& config);
/// `terms` are the two words of a base, a signed index and the size of an element.
Node make_element_address(std::vector<Value> address, std::vector<Value> terms,
                          const Config& config);
Node make_zero_extension(Value word, Value half, const Config& config);
Node make_not(Value inverse, Value predicate, const Config& config);

/// Gives `part`, which is to do some or all of the work of `whole`, its guard and its origin.
Node part_of(const Node& whole, Node part);

}  // namespace heddle::lowering
