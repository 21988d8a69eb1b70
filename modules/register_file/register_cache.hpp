// A register file cache (Gebhart et al., ISCA 2011): register_file.cache_entries registers for each
// thread, in front of the banks.
//
// Every result takes an entry, first in, first out, and a read that misses takes none. The value
// that makes way is written back to its bank, unless its threads have read it for the last time. A
// warp's threads share their tags, so a read hits only if the entry holds all its lanes.
//
// An operation looks up its operands and takes its entries when it issues. The cache has ports to
// spare and adds no latency. So all that the banks see of an operation is its traffic: they read
// its misses, and when its result is due they write what that displaces. A call or a return empties
// the warp's cache, and its next operation carries those write-backs too.
#pragma once

#include <list>
#include <vector>

#include "modules/messages/back_end.hpp"
#include "support/config.hpp"
#include "support/counter.hpp"

namespace heddle {

class RegisterCache {
 public:
  RegisterCache(const Config& config, CounterSet& counters);

  /// See Operands::introduce.
  void introduce(const Operation& operation, const RegisterUse& use);

  /// The operation that was introduced last goes to a collector. Returns its traffic, as the same
  /// operation with other registers, which stays until end(). Without a cache it is the operation
  /// itself.
  const Operation& begin(const InFlight& message) {
    if (capacity_ == 0) return *message.operation;
    return look_up(*message.operation, {message.warp, message.path});
  }
  /// Returns the traffic once more. It stays until the next end().
  const Operation& end(const InFlight& message) {
    if (capacity_ == 0) return *message.operation;
    return release(*message.operation, {message.warp, message.path});
  }
  /// Both, for an operation that will not come back. The cache must have entries.
  const Operation& pass(const Operation& operation, WarpPath issuer) {
    look_up(operation, issuer);
    return release(operation, issuer);
  }

 private:
  struct Entry {
    Row row;
    LaneMask held;    ///< The lanes whose value is here, and not in the bank.
    LaneMask needed;  ///< Those of them that may yet read it.
  };

  struct Traffic {
    const Operation* origin;
    uint8_t path;
    std::vector<Row> rows;
    Operation operation;
  };

  struct WarpCache {
    std::vector<Entry> entries;  ///< The oldest first.
    std::vector<Row> displaced;  ///< To be written back with the next result.
    std::list<Traffic> in_flight;
  };

  const Operation& look_up(const Operation& operation, WarpPath issuer);
  const Operation& release(const Operation& operation, WarpPath issuer);
  bool hits(const WarpCache& cache, Row row) const;
  void insert(WarpCache& cache, Row row) const;
  static void shrink(WarpCache& cache, size_t entries);

  const unsigned capacity_;
  Counter hits_;
  Counter misses_;
  Counter results_;
  Counter write_backs_;
  RegisterUse use_;
  std::vector<WarpCache> warps_;
  std::list<Traffic> released_;
};

}  // namespace heddle
