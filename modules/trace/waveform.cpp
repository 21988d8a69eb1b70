#include "modules/trace/waveform.hpp"

#include <sysc/kernel/sc_simcontext.h>
#include <sysc/tracing/sc_trace.h>
#include <sysc/tracing/sc_tracing_ids.h>
#include <sysc/utils/sc_report.h>
#include <sysc/utils/sc_report_handler.h>

#include <deque>
#include <heddle/error.hpp>

#include "modules/base/simulation_context.hpp"

namespace heddle {

struct Waveform::State {
  SimulationContext context;
  std::string path;
  std::deque<uint64_t> values;
  sc_core::sc_trace_file* file = nullptr;
  Cycle now = 0;
};

Waveform::Waveform(const std::string& stem) : state_(std::make_unique<State>()) {
  sc_core::sc_report_handler::set_actions(sc_core::SC_ID_TRACING_TIMESCALE_UNIT_,
                                          sc_core::SC_DO_NOTHING);
  state_->path = stem + ".vcd";
  state_->file = sc_core::sc_create_vcd_trace_file(stem.c_str());
  state_->file->set_time_unit(1, sc_core::SC_NS);
}

Waveform::~Waveform() {
  state_->context.activate();
  sc_core::sc_close_vcd_trace_file(state_->file);
}

uint64_t& Waveform::add(const std::string& name, unsigned bits) {
  uint64_t& value = state_->values.emplace_back();
  sc_core::sc_trace(state_->file, value, name, static_cast<int>(bits));
  return value;
}

void Waveform::advance_to(Cycle cycle) {
  if (cycle <= state_->now) return;
  state_->context.activate();
  try {
    sc_core::sc_start(static_cast<double>(cycle - state_->now), sc_core::SC_NS);
  } catch (const sc_core::sc_report&) {
    throw InputError("cannot write '" + state_->path + "'");
  }
  state_->now = cycle;
}

}  // namespace heddle
