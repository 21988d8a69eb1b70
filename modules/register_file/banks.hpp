// The read ports, or the write ports, of a register file's banks. Register r is in bank r mod the
// number of banks, and a port moves one 32-bit register of a whole warp in a cycle.
#pragma once

#include <algorithm>
#include <vector>

#include "arch/program/operation.hpp"
#include "support/parameter.hpp"
#include "support/working_set.hpp"

namespace heddle {

extern const IntegerParameter kRegisterBanks;

class BankPorts {
 public:
  BankPorts(unsigned banks, unsigned ports_per_bank)
      : ports_(ports_per_bank), count_(banks), banks_(banks) {}

  unsigned ports() const { return ports_; }
  unsigned bank_of(Row row) const {
    return (count_ & (count_ - 1)) == 0 ? row.index() & (count_ - 1) : row.index() % count_;
  }

  bool has_port(Row row, Cycle now) const { return banks_[bank_of(row)].cycle <= now; }

  /// Takes the bank's next free port, first come first served, and returns its cycle.
  Cycle reserve(Row row, Cycle now) {
    Bank& bank = banks_[bank_of(row)];
    const Cycle cycle = std::max(bank.cycle, now);
    const unsigned taken = (bank.cycle == cycle ? bank.taken : 0) + 1;
    const bool is_full = taken == ports_;
    bank = {cycle + (is_full ? 1 : 0), is_full ? 0 : taken};
    return cycle;
  }

  void list_state(WorkingSet& set) const { set.add_elements(banks_); }

 private:
  /// The first cycle with a port to spare, and how many of that cycle's are taken.
  struct Bank {
    Cycle cycle = 0;
    unsigned taken = 0;
  };

  unsigned ports_;
  unsigned count_;
  std::vector<Bank> banks_;
};

}  // namespace heddle
