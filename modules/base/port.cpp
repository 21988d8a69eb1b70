#include "modules/base/port.hpp"

#include <sysc/kernel/sc_simcontext.h>

#include <algorithm>
#include <stdexcept>
#include <string>

#include "modules/base/clock_domain.hpp"
#include "modules/base/wiring.hpp"

namespace heddle {

namespace {

Wiring::PortRecord& record_of(const Port* port, Wiring& wiring) {
  return *std::ranges::find(wiring.ports, port, &Wiring::PortRecord::port);
}

}  // namespace

Port::Port(const char* port_name, Links links) : owner_(Unit::under_construction()) {
  ArenaVector<Wiring::PortRecord>& ports = owner_.wiring_->ports;
  ports.push_back({this, port_name, links == Links::one});
  if (owner_.domain().has_process_per_unit()) {
    ports.back().systemc_port = std::make_unique<Wiring::SystemcPort>(port_name);
  }
}

std::string Port::name() const {
  return std::string(owner_.name()) + "." + record_of(this, *owner_.wiring_).name;
}

void Port::bind(sc_core::sc_interface& channel) {
  Wiring::PortRecord& record = record_of(this, *owner_.wiring_);
  record.needs_link = false;
  if (record.systemc_port) record.systemc_port->bind(channel);
}

void Port::bind_callee(const Unit& callee, sc_core::sc_interface& service) {
  if (callee.partition() != owner_.partition()) {
    throw std::logic_error(name() + " cannot call " + callee.name() + " in another partition");
  }
  bind(service);
}

Connection::Connection(const Port& output, const Port& input, LinkTiming timing)
    : writer(output.owner()),
      reader(input.owner()),
      credit_latency(writer.partition() == reader.partition() ? 1 : timing.latency),
      arena(writer.domain().arena_for_link(writer.partition(), reader.partition())) {
  const bool is_local = writer.partition() == reader.partition();
  if (timing.latency == 0 && (!is_local || writer.stage() >= reader.stage())) {
    throw std::logic_error(output.name() + " cannot reach " + input.name() + " within a cycle");
  }
  if (!is_local) writer.domain().limit_lookahead(timing.latency);
}

void Connection::keep(LinkBase& link) const {
  writer.domain().keep(std::unique_ptr<LinkBase>(&link), writer.partition(), reader.partition());
}

}  // namespace heddle
