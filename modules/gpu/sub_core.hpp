// One warp scheduler with its own front end, register file and arithmetic units. Wiring only.
#pragma once

#include <memory>

#include "modules/decode/decode.hpp"
#include "modules/execute/execution_units.hpp"
#include "modules/execute/shared_unit.hpp"
#include "modules/fetch/fetch.hpp"
#include "modules/register_file/register_file.hpp"
#include "modules/scheduler/scheduler.hpp"
#include "modules/simt_stack/simt_stack.hpp"

namespace heddle {

/// The SM connects it to the shuffle, barrier and load/store units.
struct SubCore final : sc_core::sc_module {
  /// `fp64` is the SM's unit, or null if each scheduler has its own.
  SubCore(const sc_core::sc_module_name& module_name, const Site& site, SharedUnit* fp64);

  Fetch fetch;
  Decode decode;
  Scheduler scheduler;
  SimtStack simt_stack;
  const std::unique_ptr<RegisterFile> register_file;
  ExecutionUnits execution_units;
};

}  // namespace heddle
