// What a lane brings to a vote.
#pragma once

#include "arch/isa/context.hpp"

namespace heddle::isa {

inline constexpr uint32_t kNegatedVote = 1;  ///< In Operation::mode: the predicate is written !p.

inline bool vote_of(const Context& context, unsigned lane) {
  return ((context.source(0)[lane] ^ (context.operation->mode & kNegatedVote)) & 1) != 0;
}

}  // namespace heddle::isa
