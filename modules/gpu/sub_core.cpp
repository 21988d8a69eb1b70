#include "modules/gpu/sub_core.hpp"

namespace heddle {

SubCore::SubCore(const sc_core::sc_module_name& module_name, const Site& site, SharedUnit* fp64)
    : sc_module(module_name),
      fetch("fetch", site),
      decode("decode", site),
      scheduler("scheduler", site),
      simt_stack("simt_stack", site),
      register_file(RegisterFile::create("register_file", site)),
      execution_units("execution_units", site) {
  connect(fetch.decode, decode);
  connect(decode.fetch, fetch);
  connect(scheduler.decode, decode);
  connect(decode.decoded, scheduler.decoded, {.latency = 0});
  connect(scheduler.simt_stack, simt_stack);
  connect(scheduler.register_file, *register_file);
  connect(register_file->units, execution_units);
  connect(register_file->results, scheduler.results, Scheduler::kResultLink);
  if (fp64 != nullptr) {
    connect(register_file->to_fp64, fp64->operations, register_file->output_timing());
    connect(fp64->results, scheduler.results, Scheduler::kResultLink);
  }
}

}  // namespace heddle
