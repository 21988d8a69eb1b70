#include "modules/base/unit.hpp"

#include "modules/base/clock_domain.hpp"

namespace heddle {

Unit::Unit(const sc_core::sc_module_name& module_name, const Site& site, Stage stage)
    : sc_module(module_name), site_(site), stage_(stage) {
  site.domain.add(*this);
}

}  // namespace heddle
