#include "modules/base/unit.hpp"

#include <sysc/kernel/sc_simcontext.h>

#include <stdexcept>
#include <string>

#include "modules/base/clock_domain.hpp"
#include "modules/base/wiring.hpp"

namespace heddle {
namespace {

constexpr size_t kUsualPorts = 4;

/// It spares most ports a dynamic_cast, which would be a tenth of building a GPU.
thread_local Unit* newest_unit = nullptr;

}  // namespace

Unit::Unit(const sc_core::sc_module_name& module_name, const Site& site, Stage stage)
    : sc_module(module_name),
      counters_(site.shares_counters ? site.counters : site.counters.add_part()) {
  site.arena.expect_use(static_cast<sc_module*>(this), sizeof(sc_module), false);
  const Arena::Scope scope(&site.domain.records_);
  wiring_ = std::make_unique<Wiring>(Wiring{{}, site, stage});
  wiring_->ports.reserve(kUsualPorts);
  site.domain.add(*this);
  newest_unit = this;
}

Unit::~Unit() { newest_unit = nullptr; }

Unit& Unit::under_construction() {
  sc_object* const module = sc_core::sc_get_current_object();
  return module == newest_unit ? *newest_unit : dynamic_cast<Unit&>(*module);
}

const Site& Unit::site() const { return wiring_->site; }
Stage Unit::stage() const { return wiring_->stage; }

void Unit::check_ports() const {
  for (const Wiring::PortRecord& port : wiring_->ports) {
    if (!port.needs_link) continue;
    throw std::logic_error(std::string(name()) + "." + port.name + " has no link");
  }
}

void CalledUnit::tick(Cycle /*now*/) {}

}  // namespace heddle
