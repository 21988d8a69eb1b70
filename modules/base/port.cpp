#include "modules/base/port.hpp"

#include <sysc/communication/sc_port.h>
#include <sysc/kernel/sc_simcontext.h>

#include <algorithm>
#include <stdexcept>
#include <string>

#include "modules/base/clock_domain.hpp"

namespace heddle {

struct Port::SystemcPort final : sc_core::sc_port<LinkBase, 0, sc_core::SC_ZERO_OR_MORE_BOUND> {
  using sc_port::sc_port;
};

Port::Port(const char* port_name, const std::vector<LinkBase*>* links)
    : owner_(dynamic_cast<Unit&>(*sc_core::sc_get_current_object())), name_(port_name) {
  if (links == nullptr) {
    owner_.unbound_.push_back(this);
  } else {
    owner_.fans_.push_back(links);
  }
  if (owner_.domain().has_process_per_unit()) systemc_port_ = std::make_unique<SystemcPort>(name_);
}

Port::~Port() = default;

std::string Port::name() const { return std::string(owner_.name()) + "." + name_; }

void Port::bind(LinkBase& link) {
  std::erase(owner_.unbound_, this);
  if (systemc_port_) systemc_port_->bind(link);
}

Connection::Connection(const Port& output, const Port& input, LinkTiming timing)
    : writer(output.owner()),
      reader(input.owner()),
      credit_latency(writer.partition() == reader.partition() ? 1 : timing.latency) {
  const bool is_local = writer.partition() == reader.partition();
  if (timing.latency == 0 && (!is_local || writer.stage() >= reader.stage())) {
    throw std::logic_error(output.name() + " cannot reach " + input.name() + " within a cycle");
  }
  if (timing.latency == 0 && std::ranges::count(reader.leaders_, &writer) == 0) {
    reader.leaders_.push_back(&writer);
  }
  if (!is_local)
    writer.domain().join_partitions(writer.partition(), reader.partition(), timing.latency);
}

void Connection::keep(std::unique_ptr<LinkBase> link) const {
  reader.links_.push_back(link.get());
  if (writer.partition() != reader.partition()) writer.links_.push_back(link.get());
  writer.domain().keep(std::move(link));
}

}  // namespace heddle
