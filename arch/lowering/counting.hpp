// Keeps the counts of PTX instructions exact, whatever the passes have removed, added or moved.
//
// Within a block the active mask can change only at an operation that involves other lanes, and no
// pass removes or reorders those. So an instruction may be counted at any operation between the
// same two of them. Instructions are counted in the order written, which keeps traces readable.
#pragma once

#include <vector>

#include "arch/lowering/routine.hpp"

namespace heddle::lowering {

/// For each of the block's instructions, the node at which it is counted.
std::vector<size_t> counting_nodes(const BasicBlock& block);

/// Removes the nodes marked in `doomed`, except that a last node stays if no other node could take
/// over its count.
void remove_nodes(BasicBlock& block, const std::vector<bool>& doomed);

}  // namespace heddle::lowering
