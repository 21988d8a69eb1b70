#include "modules/base/port.hpp"

#include <stdexcept>
#include <string>

#include "modules/base/clock_domain.hpp"

namespace heddle {
namespace {

const Unit& owner(const sc_core::sc_object& port) {
  return dynamic_cast<const Unit&>(*port.get_parent_object());
}

}  // namespace

Connection::Connection(const sc_core::sc_object& output, const sc_core::sc_object& input,
                       LinkTiming timing)
    : writer(owner(output)),
      reader(owner(input)),
      credit_latency(writer.partition() == reader.partition() ? 1 : timing.latency) {
  const bool is_local = writer.partition() == reader.partition();
  if (timing.latency == 0 && (!is_local || writer.stage() >= reader.stage())) {
    throw std::logic_error(std::string(output.name()) + " cannot reach " + input.name() +
                           " within a cycle");
  }
  if (!is_local)
    writer.domain().join_partitions(writer.partition(), reader.partition(), timing.latency);
}

void Connection::keep(std::unique_ptr<LinkBase> link) const {
  writer.domain().keep(std::move(link));
}

}  // namespace heddle
