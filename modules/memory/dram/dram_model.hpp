// What stands behind the TLM-2.0 socket of one DRAM channel. An outside model joins by registering
// with Registry<DramModel>, and dram.model then accepts its name.
//
// The initiator speaks the base protocol over nb_transport, with timing annotation. Addresses count
// from the start of the channel. A transaction covers up to four 32-byte sectors of one 128-byte
// line, with byte enables if they are not adjacent. Its data means nothing.
#pragma once

#include <heddle/requester.hpp>
#include <tlm>

#include "modules/base/clock_domain.hpp"

namespace heddle {

class DramModel {
 public:
  virtual ~DramModel() = default;

  /// Builds the channel, which lives as long as this object.
  virtual tlm::tlm_target_socket<>& build(const std::string& name, const Site& site) = 0;

  /// Whether it calls back from SystemC processes of its own. No unit may then run ahead of
  /// SystemC's time, which makes the simulation slower.
  virtual bool has_processes() const { return true; }
  /// Whether its reads must carry a CauseExtension. It is asked after build().
  virtual bool needs_causes() const { return false; }
};

/// The access that missed in L2. It lasts until the read is answered.
struct CauseExtension final : tlm::tlm_extension<CauseExtension> {
  tlm::tlm_extension_base* clone() const override { return new CauseExtension(*this); }
  void copy_from(const tlm::tlm_extension_base& other) override {
    access = static_cast<const CauseExtension&>(other).access;
  }

  const CacheAccess* access = nullptr;
};

/// Units run ahead of sc_time_stamp(), so their cycles travel as annotated delays.
class AnnotatedTime {
 public:
  explicit AnnotatedTime(const ClockDomain& domain)
      : domain_(domain), period_(domain.time_value_of(1) - domain.time_value_of(0)) {}

  /// To the middle of `cycle`, since units tick a little after its start.
  sc_core::sc_time delay_to(Cycle cycle) const {
    return sc_core::sc_time::from_value(domain_.time_value_of(cycle) + period_ / 2 -
                                        sc_core::sc_time_stamp().value());
  }

  Cycle cycle_at(const sc_core::sc_time& delay) const {
    return (sc_core::sc_time_stamp().value() + delay.value() - domain_.time_value_of(0)) / period_;
  }

 private:
  const ClockDomain& domain_;
  uint64_t period_;
};

/// A target socket for models that offer non-blocking transport only.
class DramTarget : public tlm::tlm_fw_transport_if<> {
 public:
  DramTarget() { socket.bind(*this); }

  tlm::tlm_target_socket<> socket{"socket"};

 private:
  void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& /*delay*/) final {
    payload.set_response_status(tlm::TLM_COMMAND_ERROR_RESPONSE);
  }
  bool get_direct_mem_ptr(tlm::tlm_generic_payload& /*payload*/, tlm::tlm_dmi& /*dmi*/) final {
    return false;
  }
  unsigned transport_dbg(tlm::tlm_generic_payload& /*payload*/) final { return 0; }
};

}  // namespace heddle
