#include "modules/base/unit.hpp"

#include "modules/base/clock_domain.hpp"

namespace heddle {

Unit::Unit(const sc_core::sc_module_name& module_name, const Site& site, Stage stage)
    : sc_module(module_name), site_(site), stage_(stage) {
  site.domain.add(*this);
}

void Unit::list_state_and_links(WorkingSet& set) const {
  set.add_bytes(this, sizeof(void*));  // The way to tick().
  list_state(set);
  for (const LinkBase* link : links_) {
    link->list_state(set);
    if (link->reader().partition != alarm_.partition) link->reader().list_state(set);
  }
  for (const std::vector<LinkBase*>* fan : fans_) set.add_elements(*fan);
}

}  // namespace heddle
