// The functions of a linked program, and what each call and return hands over.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "arch/program/operation.hpp"

namespace heddle {

namespace isa {
struct Builtin;
}

/// Where an argument or a result lies: in `rows`, or in the frame if there are none.
struct Slot {
  unsigned bytes = 0;
  unsigned offset = 0;
  std::vector<Row> rows;
  unsigned bytes_per_row = sizeof(Word);  ///< Fewer for a vector of narrow elements.
};

struct LinkedFunction {
  std::string name;
  Address address = 0;  ///< What a pointer to it holds.
  Pc entry = kNoPc;
  bool is_indirect_target = false;
  unsigned frame_bytes = 0;
  unsigned frame_alignment = 1;
  std::vector<Slot> parameters;
};

/// A call or a return. The operation's mode is its index in CallTable::sites.
struct CallSite {
  /// Where a direct call goes, in CallTable::functions. Source 0 of an indirect one is a pointer.
  unsigned callee = 0;
  bool is_indirect = false;
  const isa::Builtin* builtin = nullptr;
  std::vector<Slot> arguments;  ///< For a return, the values returned.
  std::vector<Slot> results;
  std::vector<Row> saved;  ///< Live across the call, and within the callee's reach.
};

struct CallTable {
  std::vector<LinkedFunction> functions;  ///< In the order of their code, the kernel first.
  std::vector<CallSite> sites;
  Row frame_pointer;
  uint64_t one_frame_each = 0;   ///< The bytes of stack that a thread needs without recursion.
  uint64_t recursion_bytes = 0;  ///< What it may use beyond that, unless its launch has more.
};

}  // namespace heddle
