// One scheduler's banked register file, with its operand collectors.
//
// Each pipe has register_file.collectors collectors. An issued operation takes one, reads its
// operands, and keeps the collector until its unit accepts it. Arithmetic books its write port at
// issue, and waits in the collector until its result will find one. Loads and shuffles book when
// they arrive, and so give way to it.
#pragma once

#include <array>

#include "modules/base/call.hpp"
#include "modules/messages/back_end.hpp"
#include "modules/register_file/read_ports.hpp"
#include "modules/register_file/write_ports.hpp"
#include "support/arena.hpp"

namespace heddle {

class RegisterFile final : public CalledUnit, public Operands {
 public:
  RegisterFile(const sc_core::sc_module_name& module_name, const Site& site);

  bool has_own_unit(Pipe pipe) const override { return units->serves(pipe); }
  Cycle run(const Operation& operation, Cycle now) override;
  void send(const InFlight& message, Cycle now) override;
  Cycle write_back(const Operation& operation, Cycle now) override;

  /// How each link of `collected` is to be connected: its slots are the pipe's collectors.
  LinkTiming output_timing() const { return {0, collectors_per_pipe_}; }
  /// Once all is connected: names the caller, which is woken when a link has room again.
  void serve(const Unit& scheduler);

  Call<Arithmetic> units{"units"};
  /// A link for each pipe that those do not serve, but Pipe::control, in the order of Pipe.
  Outputs<InFlight> collected{"collected"};

 private:
  static size_t index(Pipe pipe) { return static_cast<size_t>(pipe); }

  ReadPorts::Reads read(const Operation& operation, Cycle now);
  /// Keeps the pipe's oldest collector until `cycle`.
  void take_collector(Pipe pipe, Cycle cycle);

  const unsigned collectors_per_pipe_;
  std::array<uint8_t, kArithmeticPipes> oldest_collector_{};
  ArenaVector<Cycle> collector_free_at_;  ///< A ring for each arithmetic pipe.
  ReadPorts read_ports_;
  WritePorts write_ports_;
  std::array<Link<InFlight>*, kPipeCount> links_{};
};

}  // namespace heddle
