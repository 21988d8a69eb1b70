#include "runtime/results/record/totals.hpp"

#include "runtime/results/record/record.hpp"

namespace heddle {

Totals::Totals(const Record& record)
    : verdict(judge(record)), processes(1), counters(record.counters.total()) {}

Totals& Totals::operator+=(const Totals& other) {
  verdict += other.verdict;
  processes += other.processes;
  counters += other.counters;
  return *this;
}

}  // namespace heddle
