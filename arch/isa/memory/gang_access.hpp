// Handler::for_gang of the commonest loads and stores: whole words, by whole warps of the usual
// width, where each group of lanes reaches one place or places that follow one another.
#pragma once

#include "arch/isa/context.hpp"

namespace heddle::isa {

size_t load_for_gang(Context& context, std::span<const GangMember> gang);
size_t store_for_gang(Context& context, std::span<const GangMember> gang);

}  // namespace heddle::isa
