// What the register file does for the scheduler, and the arithmetic units for the register file.
#pragma once

#include <sysc/communication/sc_interface.h>

#include <array>

#include "modules/messages/in_flight.hpp"

namespace heddle {

/// The pipes up to Pipe::tensor.
inline constexpr unsigned kArithmeticPipes = 6;

/// The way from issue to write-back. At most one operation comes in a cycle, and its pipe must have
/// room: a free operand collector.
class Operands : public sc_core::sc_interface {
 public:
  /// Whether the pipe's unit serves this scheduler alone.
  virtual bool has_own_unit(Pipe pipe) const = 0;
  /// For such a pipe. Returns when a dependent operation can issue.
  virtual Cycle run(const Operation& operation, Cycle now) = 0;

  /// For another, whose unit sends the operation back when it is done.
  virtual void send(const InFlight& message, Cycle now) = 0;
  /// It has come back, with a result that was due in the last cycle. Returns when that is usable.
  virtual Cycle write_back(const Operation& operation, Cycle now) = 0;

  /// When the pipe next has room. While that is not known it is kNever, and the caller is woken
  /// when there is room.
  Cycle room_at(Pipe pipe) const { return room_at_[static_cast<size_t>(pipe)]; }
  /// Before this cycle, operands are queueing for banks.
  Cycle backlog_until() const { return backlog_until_; }

 protected:
  Cycle backlog_until_ = 0;
  std::array<Cycle, kPipeCount> room_at_{};
};

/// Pipelined units, each of which takes its pipe's operations in order.
class Arithmetic : public sc_core::sc_interface {
 public:
  struct Turn {
    Cycle start;
    Cycle latency;
  };

  virtual bool serves(Pipe pipe) const = 0;
  virtual Turn accept(const Operation& operation, Cycle offered) = 0;
  /// The pipe's last operation starts so much later, for want of a write port.
  virtual void hold(Pipe pipe, Cycle cycles) = 0;
};

}  // namespace heddle
