#include "modules/base/muster.hpp"

#include <algorithm>
#include <utility>

#include "modules/base/unit.hpp"
#include "support/counter.hpp"

namespace heddle {

void Muster::enlist(Crew& crew) const {
  crew.rests = false;
  for (Unit* unit : crew.units) unit->begin_launch(counted_until_);
}

void Muster::begin_launch(Cycle now) {
  counted_until_ = now;
  for (Crew& crew : sites_) {
    if (!crew.rests) enlist(crew);
  }
}

void Muster::count_time(Cycle now) {
  auto resting = static_cast<uint32_t>(std::ranges::count(sites_, true, &Crew::rests));
  for (Crew& crew : sites_) {
    const uint32_t copies = crew.rests ? std::exchange(resting, 0) : 1;
    crew.counters->count_as(copies);
    if (copies == 0) continue;
    for (Unit* unit : crew.units) {
      if (crew.rests) unit->begin_launch(counted_until_);
      unit->count_time(now);
    }
  }
  counted_until_ = now;
}

void Muster::end_launch(Cycle now) {
  for (Crew& crew : sites_) {
    if (std::exchange(crew.rests, crew.may_rest)) continue;
    for (Unit* unit : crew.units) unit->end_launch(now);
  }
}

}  // namespace heddle
