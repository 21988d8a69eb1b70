#include "modules/memory/dram/dram_port.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "arch/state/fault.hpp"
#include "modules/base/throttle.hpp"
#include "modules/memory/common/interleaving.hpp"
#include "modules/memory/dram/dram_model.hpp"
#include "modules/memory/dram/outside_memory.hpp"
#include "support/pool.hpp"

namespace heddle {
namespace {

const ChoiceParameter kModel{"dram.model", "banked", Registry<DramModel>::choices,
                             "What stands behind each channel's TLM-2.0 socket"};
const IntegerParameter kLatency{
    "dram.latency",
    160,
    {2, 100000},
    "cycles",
    "The time from an L2 slice to the DRAM and back, without the DRAM's own timing"};
const IntegerParameter kQueue{"l2.dram_queue",
                              8,
                              {1, 4096},
                              "requests",
                              "Reads, and as many write-backs, that wait to leave one slice"};
const RealParameter kBytesPerCycle{
    "dram.port_bytes_per_cycle",
    128,
    {0.125, 128},
    "bytes",
    "What the path between L2 and one channel carries, reads and writes together. It runs on the "
    "core clock, so it caps the bandwidth when that is slow"};

const Metric kBandwidth{"dram.bandwidth_gbs", "GB/s",
                        "Bytes read from and written to DRAM, over dram.elapsed_ps",
                        "dram.elapsed_ps", [](const Statistics& s) {
                          return 1000.0 * kSectorBytes *
                                 (s.ratio("dram.read_sectors", "dram.elapsed_ps") +
                                  s.ratio("dram.written_sectors", "dram.elapsed_ps"));
                        }};

using LineData = std::array<unsigned char, kLineBytes>;

/// The byte enables for each set of sectors.
constexpr auto kEnables = [] {
  std::array<LineData, kWholeLine + 1> all{};
  for (Sectors sectors = 0; sectors <= kWholeLine; ++sectors) {
    for (const unsigned sector : SetBits(sectors))
      std::fill_n(&all[sectors][sector * kSectorBytes], kSectorBytes, TLM_BYTE_ENABLED);
  }
  return all;
}();
static_assert(TLM_BYTE_DISABLED == 0);

struct Transaction : tlm::tlm_generic_payload {
  DramRequest request;
  Address sent_to = 0;              ///< An interconnect may change the payload's own address.
  CauseExtension* cause = nullptr;  ///< The payload owns it.

  void cover(Address line_address, LineData& data) {
    const unsigned first = std::countr_zero(request.sectors);
    const unsigned span = std::bit_width(request.sectors) - first;
    const bool has_gap = span != sector_count(request.sectors);
    // TLM lets no target change them.
    auto* const enables = const_cast<unsigned char*>(kEnables[request.sectors >> first].data());
    set_command(request.is_write ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND);
    sent_to = line_address + first * kSectorBytes;
    set_address(sent_to);
    set_data_ptr(data.data());
    set_data_length(span * kSectorBytes);
    set_streaming_width(span * kSectorBytes);
    set_byte_enable_ptr(has_gap ? enables : nullptr);
    set_byte_enable_length(has_gap ? span * kSectorBytes : 0);
    set_dmi_allowed(false);
    if (request.cause != nullptr && cause == nullptr) set_extension(cause = new CauseExtension);
    if (cause != nullptr) cause->access = request.cause;
    set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
  }
};

class TlmPort final : public DramPort, tlm::tlm_bw_transport_if<>, tlm::tlm_mm_interface {
 public:
  TlmPort(const sc_core::sc_module_name& module_name, const Site& site, unsigned channel,
          std::unique_ptr<DramModel> model)
      : DramPort(module_name, site, Stage::cache),
        interleaving_(config()),
        time_(domain()),
        return_delay_(config()[kLatency] - 2),
        cycles_per_sector_(kSectorBytes / config()[kBytesPerCycle]),
        channel_(channel),
        model_(std::move(model)) {
    socket_.bind(*this);
    socket_.bind(model_->build("channel", site.numbered(channel)));
  }

  bool needs_escorts() const override { return model_->needs_causes(); }

  void tick(Cycle now) override {
    stands_still_ = false;
    throw_failure();
    if (unaccepted_ == nullptr && now >= free_at_) {
      const unsigned input = requests.next_ready(now, next_input_);
      if (input == requests.count()) return;
      next_input_ = input + 1;
      start(requests[input].pop(now), now);
      throw_failure();
    }
    if (unaccepted_ == nullptr && requests.next_ready(now, 0) != requests.count()) {
      wake_at(free_at_);
    }
  }

  void begin_launch(Cycle now) override {
    counted_until_ = now;
    if (stands_still_) wake_at(now);
  }

  void count_time(Cycle now) override {
    const Cycle cycles = now - std::exchange(counted_until_, now);
    if (channel_ != 0) return;  // One port does it for all, since counters add up.
    counters().bill_all([&] { elapsed_ += std::llround(1e6 * cycles / config()[kCoreClockMhz]); });
  }

  void end_launch(Cycle /*now*/) override {
    stands_still_ = model_->has_processes();
    next_input_ = 0;
  }

 private:
  void start(const DramRequest& request, Cycle now) {
    last_start_ = now;
    bill(request.account);
    path_.take(now, cycles_per_sector_ * sector_count(request.sectors));
    Transaction& transaction = transactions_.take();
    transaction.request = request;
    transaction.cover(interleaving_.within_channel(request.line, request.member) * kLineBytes,
                      request.is_write ? written_data_ : read_data_);
    transaction.set_mm(this);
    transaction.acquire();
    (request.is_write ? written_sectors_ : read_sectors_) += sector_count(request.sectors);

    tlm::tlm_phase phase = tlm::BEGIN_REQ;
    sc_core::sc_time delay = time_.delay_to(now);
    unaccepted_ = &transaction;
    const tlm::tlm_sync_enum status = socket_->nb_transport_fw(transaction, phase, delay);
    if (status == tlm::TLM_COMPLETED) phase = tlm::BEGIN_RESP;
    if (status == tlm::TLM_ACCEPTED || is_ignorable(phase)) return;
    const Cycle answered = cycle_at(delay);
    end_request(answered);
    if (phase == tlm::END_REQ) return;
    if (status == tlm::TLM_UPDATED) {
      phase = tlm::END_RESP;
      socket_->nb_transport_fw(transaction, phase, delay);
    }
    finish(transaction, answered);
  }

  tlm::tlm_sync_enum nb_transport_bw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override {
    if (is_ignorable(phase)) return tlm::TLM_ACCEPTED;
    const Cycle cycle = cycle_at(delay);
    // A response also ends its request.
    if (&payload == unaccepted_) {
      end_request(cycle);
      wake_at(free_at_);
    }
    if (phase == tlm::END_REQ) return tlm::TLM_ACCEPTED;
    finish(static_cast<Transaction&>(payload), cycle);
    return tlm::TLM_COMPLETED;
  }

  static bool is_ignorable(const tlm::tlm_phase& phase) {
    return phase != tlm::END_REQ && phase != tlm::BEGIN_RESP;
  }

  /// The time that passes between launches is none of the GPU's.
  Cycle cycle_at(const sc_core::sc_time& delay) const {
    const Cycle cycle = time_.cycle_at(delay);
    return stands_still_ ? counted_until_ + cycle - time_.cycle_at(sc_core::SC_ZERO_TIME) : cycle;
  }

  void end_request(Cycle cycle) {
    unaccepted_ = nullptr;
    free_at_ = std::max(cycle + 1, path_.free_at());
  }

  /// The next tick throws, since an exception in the model's process would end its simulation.
  void fail(const Transaction& transaction, Cycle cycle) {
    if (!failure_.empty()) return;
    failure_ = fmt::format("DRAM channel {} answered {} to a {} of {} bytes at {:#x}", channel_,
                           transaction.get_response_string(),
                           transaction.request.is_write ? "write" : "read",
                           transaction.get_data_length(), transaction.sent_to);
    wake_at(cycle + 1);
  }

  void throw_failure() const {
    if (!failure_.empty()) throw Fault(FaultKind::bad_address, 0, failure_);
  }

  void finish(Transaction& transaction, Cycle cycle) {
    const DramRequest& request = transaction.request;
    if (transaction.is_response_error()) {
      fail(transaction, cycle);
    } else if (!request.is_write) {
      // `cycle` may lie ahead, and a link must not be told of a later time than the present.
      fills[request.member].push(last_start_, request, cycle - last_start_ + return_delay_);
    }
    transaction.release();
  }

  void free(tlm::tlm_generic_payload* payload) override {
    payload->reset();
    transactions_.give_back(static_cast<Transaction&>(*payload));
  }

  void invalidate_direct_mem_ptr(sc_dt::uint64 /*start*/, sc_dt::uint64 /*end*/) override {}

  const Interleaving interleaving_;
  const AnnotatedTime time_;
  const Cycle return_delay_;
  const double cycles_per_sector_;
  const unsigned channel_;
  Pool<Transaction> transactions_;
  std::unique_ptr<DramModel> model_;
  tlm::tlm_initiator_socket<> socket_{"socket"};
  const tlm::tlm_generic_payload* unaccepted_ = nullptr;
  Throttle path_;
  Cycle free_at_ = 0;
  Cycle last_start_ = 0;
  Cycle counted_until_ = 0;
  unsigned next_input_ = 0;
  bool stands_still_ = false;  ///< From the end of a launch until the first tick of the next.
  std::string failure_;
  /// Data means nothing here, so transactions share theirs. That of a write must stay as it is.
  LineData read_data_{};
  LineData written_data_{};

  Counter read_sectors_{counters(), "dram.read_sectors", "sectors", "Sectors read from DRAM"};
  Counter written_sectors_{counters(), "dram.written_sectors", "sectors",
                           "Sectors written to DRAM"};
  Counter elapsed_{counters(), "dram.elapsed_ps", "ps",
                   "The time for which the memory system was simulated"};
};

}  // namespace

std::unique_ptr<DramPort> DramPort::create(const Site& site, unsigned channel,
                                           OutsideMemory* outside) {
  auto model = outside != nullptr ? outside->channel(channel)
                                  : Registry<DramModel>::create(site.config[kModel], site.config);
  // Links of one cycle to a partition of its own leave no unit any room to run ahead.
  const Site home = (model->has_processes() ? site.domain.new_site() : site).joint();
  const std::string port_name = "dram" + std::to_string(channel);
  return std::make_unique<TlmPort>(port_name.c_str(), home, channel, std::move(model));
}

bool DramPort::has_processes(const Config& config) {
  return Registry<DramModel>::create(config[kModel], config)->has_processes();
}

LinkTiming DramPort::request_link(const Config& config) {
  return {.latency = 1, .capacity = static_cast<uint32_t>(config[kQueue])};
}

}  // namespace heddle
