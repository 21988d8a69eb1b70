// register_file.arbiter: which operand collector a register bank serves.
#pragma once

#include <heddle/policy.hpp>
#include <span>

namespace heddle {

/// A collector's wait for one register.
struct OperandRequest {
  Requester who;
  Cycle issued_at = 0;
  Pipe pipe = Pipe::integer;
  unsigned register_number = 0;
  unsigned missing = 0;  ///< Operands that its collector still lacks, this one included.
};

/// Each scheduler's register file has an instance of its own.
class OperandArbiter : public Policy {
 public:
  /// An index into `waiting`, which is oldest first and never empty. It is asked for each read port
  /// of each bank, in the order of the banks.
  virtual size_t pick(std::span<const OperandRequest> waiting, unsigned bank, Cycle cycle) = 0;
};

}  // namespace heddle
