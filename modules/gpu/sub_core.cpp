#include "modules/gpu/sub_core.hpp"

namespace heddle {

SubCore::SubCore(const sc_core::sc_module_name& module_name, const Site& site, unsigned number,
                 SharedUnit* fp64)
    : sc_module(module_name),
      fetch("fetch", site),
      decode("decode", site),
      scheduler("scheduler", site, number),
      simt_stack("simt_stack", site),
      register_file("register_file", site) {
  OperandCollectors& collectors = register_file.collectors;
  WriteBack& write_back = register_file.write_back;

  connect(scheduler.fetch_requests, fetch.requests);
  connect(fetch.bundles, decode.fetched, {.latency = 1, .capacity = 2});
  connect(decode.decoded, scheduler.decoded, decode.output_timing());

  connect(scheduler.control_events, simt_stack.events, {.latency = 0});
  connect(simt_stack.resolved, scheduler.resolved, simt_stack.output_timing());
  connect(simt_stack.restarts, fetch.requests, simt_stack.output_timing());

  connect(scheduler.issued, collectors.issued, {.latency = 0});
  for (unsigned index = 0; index <= static_cast<unsigned>(Pipe::tensor); ++index) {
    const auto pipe = static_cast<Pipe>(index);
    if (pipe == Pipe::fp64 && fp64 != nullptr) {
      connect(collectors.collected, fp64->operations, collectors.output_timing());
      connect(fp64->results, write_back.results, {.latency = 0});
      continue;
    }
    ExecutionUnit& unit =
        execution_units.emplace_back(std::string(heddle::name(pipe)).c_str(), site, pipe);
    connect(collectors.collected, unit.operations, collectors.output_timing());
    connect(unit.results, write_back.results, unit.output_timing());
  }
  connect(collectors.backlog, scheduler.bank_backlog);
  connect(write_back.completed, scheduler.completed);
  connect(write_back.guards, scheduler.guards, write_back.guard_timing());
}

}  // namespace heddle
