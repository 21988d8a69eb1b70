// One scheduler's banked register file, with its operand collectors. register_file.model chooses
// how it is simulated, and every model keeps this contract.
//
// Each pipe has register_file.collectors collectors. An issued operation takes one, and its reads
// queue at their banks, oldest first; with no conflict they are done in its issue cycle. Those of
// its own that share a bank are part of its latency, as they are in a measured chain, and waiting
// for others' adds to it. A pipe's operations start in order, and a collector is free in the cycle
// after its operation has started.
//
// Arithmetic starts only when its result will find a write port. Loads and shuffles take the ports
// that are left when they arrive. A result that needs more ports than a bank has keeps the bank for
// the cycles that follow. A dependent operation can issue in the cycle after the write, or
// latency.guard later if the result is a predicate that guards.
//
// With a RegisterCache, the registers that the banks read and write are those of its traffic.
#pragma once

#include <memory>

#include "modules/base/call.hpp"
#include "modules/messages/back_end.hpp"
#include "modules/register_file/register_cache.hpp"

namespace heddle {

class RegisterFile : public Operands, public Unit {
 public:
  static std::unique_ptr<RegisterFile> create(const char* module_name, const Site& site);

  bool has_own_unit(Pipe pipe) const final { return units->serves(pipe); }
  void introduce(const Operation& operation, const RegisterUse& use) final {
    cache_.introduce(operation, use);
  }

  /// How the links to shared units are to be connected.
  virtual LinkTiming output_timing() const = 0;
  /// Once all is connected: names the caller, which is woken when a pipe has room again.
  void serve(const Unit& scheduler);

  Call<Arithmetic> units{"units"};
  /// To the units that the SM's schedulers share, a link each. Few machines share fp64.
  Outputs<InFlight> to_fp64{"to_fp64"};
  Outputs<InFlight> to_shuffle{"to_shuffle"};
  Outputs<InFlight> to_memory{"to_memory"};
  /// To the scheduler: arithmetic for which run() could name no cycle, in the cycle of its write.
  Output<InFlight> results{"results"};

 protected:
  RegisterFile(const sc_core::sc_module_name& module_name, const Site& site)
      : Unit(module_name, site, Stage::operands) {}

  /// For a pipe without a unit of its own. If the link is found full, the next pop from it sets the
  /// pipe's room_at() and wakes the scheduler.
  Link<InFlight>& link_of(Pipe pipe) const { return *links_[index(pipe)]; }
  /// A collector of the pipe is free from `cycle` on.
  void announce_room(Pipe pipe, Cycle cycle);

  RegisterCache cache_{config(), counters()};

 private:
  std::array<Link<InFlight>*, kPipeCount> links_{};
  const Alarm* scheduler_ = nullptr;
};

/// A value of register_file.model. A model's file ends with its registration:
///
///   const RegisterFileModel::Add<Mine> kMine{"mine", "What sets it apart"};
class RegisterFileModel {
 public:
  virtual ~RegisterFileModel() = default;
  virtual std::unique_ptr<RegisterFile> build(const char* module_name, const Site& site) const = 0;

  template <class File>
  struct Of;
  template <class File>
  using Add = Registry<RegisterFileModel>::Add<Of<File>>;
};

template <class File>
struct RegisterFileModel::Of final : RegisterFileModel {
  std::unique_ptr<RegisterFile> build(const char* module_name, const Site& site) const override {
    return std::make_unique<File>(module_name, site);
  }
};

}  // namespace heddle
