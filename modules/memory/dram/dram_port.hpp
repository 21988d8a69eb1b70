// Joins a controller's L2 slices to one of its channels: the DRAM model behind a TLM-2.0 socket.
//
// It starts one transaction a cycle, taking its inputs in turn, and none while the model has not
// accepted the last. A read returns to its slice dram.latency after the model's response, less the
// cycle that each of the two links takes. A response with an error is a fault.
#pragma once

#include <memory>
#include <string>

#include "modules/base/port.hpp"
#include "modules/memory/messages/dram_request.hpp"

namespace heddle {

class OutsideMemory;

class DramPort : public Unit {
 public:
  /// Builds the port, and the channel of `outside` or else the model that dram.model names. The
  /// port may be in a new partition.
  static std::unique_ptr<DramPort> create(const Site& site, unsigned channel,
                                          OutsideMemory* outside = nullptr);
  /// Of the model that dram.model names.
  static bool has_processes(const Config& config);

  virtual bool needs_escorts() const = 0;

  static LinkTiming request_link(const Config& config);
  static constexpr LinkTiming kFillLink{.latency = 1};

  ManyInputs<DramRequest> requests{"requests"};
  Outputs<DramRequest> fills{"fills"};  ///< One link for each of the controller's slices.

 protected:
  using Unit::Unit;
};

}  // namespace heddle
