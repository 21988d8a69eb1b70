#include "modules/memory/dram/dram_banks.hpp"

#include <fmt/format.h>

#include <bit>
#include <heddle/bits.hpp>
#include <utility>

#include "modules/memory/messages/line_request.hpp"

namespace heddle {
namespace {

const IntegerParameter kBanks{"dram.banks", 16, {1, 256}, "banks", "Banks in each channel"};
const IntegerParameter kRowBytes{"dram.row_bytes",
                                 1024,
                                 {kLineBytes, 1 << 20, IntegerParameter::kPowerOfTwo},
                                 "bytes",
                                 "The row buffer of one bank"};
const IntegerParameter kBusBits{"dram.bus_bits", 64, {8, 4096}, "bits", "Data pins of a channel"};
const IntegerParameter kTransfers{"dram.transfers_per_clock",
                                  2,
                                  {1, 32},
                                  "transfers",
                                  "Bits that a pin moves in one period of the memory clock"};

constexpr IntegerParameter::Range kClocks{0, 100000};
constexpr const char* kUnit = "memory clocks";

const IntegerParameter kCl{"dram.t_cl", 12, kClocks, kUnit, "From a column command to its data"};
const IntegerParameter kRcd{"dram.t_rcd", 12, kClocks, kUnit, "From activate to a column command"};
const IntegerParameter kRp{"dram.t_rp", 12, kClocks, kUnit, "From precharge to activate"};
const IntegerParameter kRas{"dram.t_ras", 28, kClocks, kUnit, "From activate to precharge"};
const IntegerParameter kRrd{"dram.t_rrd", 3, kClocks, kUnit, "Between activates in one channel"};
const IntegerParameter kFaw{"dram.t_faw", 12, kClocks, kUnit, "The window for four activates"};
const IntegerParameter kWr{"dram.t_wr", 14, kClocks, kUnit, "From a write's end to precharge"};
const IntegerParameter kWtr{"dram.t_wtr", 10, kClocks, kUnit, "The bus's turn from write to read"};
const IntegerParameter kRtw{"dram.t_rtw", 10, kClocks, kUnit, "The bus's turn from read to write"};
const IntegerParameter kRefi{
    "dram.t_refi", 3420, {0, 10000000}, kUnit, "Between refreshes of one bank; 0 for none"};
const IntegerParameter kRfc{"dram.t_rfc", 228, kClocks, kUnit, "The refresh of one bank"};

const ConfigRule kRefreshLeavesTime{[](const Config& config) {
  const uint64_t round = config[kRfc] + config[kRp] + std::max(config[kRas], config[kRcd]);
  if (config[kRefi] == 0 || config[kRefi] > round) return;
  config.reject({&kRefi, &kRfc, &kRp, &kRas, &kRcd},
                fmt::format("dram.t_refi ({}) leaves a bank no time to work: refreshing it and "
                            "opening and closing one row take {} clocks",
                            config[kRefi], round));
}};

}  // namespace

DramBanks::DramBanks(const Config& config)
    : timing_{config[kCl], config[kRcd], config[kRp],  config[kRas],  config[kRrd], config[kFaw],
              config[kWr], config[kWtr], config[kRtw], config[kRefi], config[kRfc]},
      spread_(config[kBanks]),
      row_shift_(std::countr_zero(config[kRowBytes])),
      bits_per_clock_(config[kBusBits] * config[kTransfers]),
      banks_(config[kBanks]),
      open_rows_(banks_.size(), kClosed) {
  rest_until(0, 0);
}

void DramBanks::rest_until(MemoryClock now, double phase) {
  if (std::exchange(has_worked_, false)) {
    std::ranges::fill(banks_, Bank{});
    std::ranges::fill(open_rows_, kClosed);
    next_activate_ = bus_free_at_ = 0;
    window_ends_ = {};
    last_was_write_ = false;
  }
  const auto passed = static_cast<MemoryClock>(phase * static_cast<double>(timing_.refi));
  first_round_ = now - passed;
  refreshes_ = counted_refreshes_ = passed == 0 ? 0 : passed * banks_.size() / timing_.refi;
  next_refresh_ = timing_.refi == 0 ? ~MemoryClock{0} : refresh_due(refreshes_);
}

DramLocation DramBanks::locate(Address address) const {
  const Spread::Place place = spread_(address >> row_shift_);
  return {place.bucket, place.round};
}

MemoryClock DramBanks::burst_clocks(unsigned bytes) const {
  return ceil_div(bytes * 8, bits_per_clock_);
}

MemoryClock DramBanks::access(const DramLocation& where, MemoryClock burst, bool is_write,
                              MemoryClock now) {
  if (!is_open(where)) activate(where, now);
  Bank& bank = banks_[where.bank];
  const MemoryClock turn = is_write == last_was_write_ ? 0 : is_write ? timing_.rtw : timing_.wtr;
  bus_free_at_ = std::max({now, bank.column, bus_free_at_ + turn}) + burst;
  last_was_write_ = is_write;
  bank.precharge = std::max(bank.precharge, bus_free_at_ + (is_write ? timing_.wr : 0));
  return bus_free_at_ + timing_.cl;
}

void DramBanks::activate(const DramLocation& where, MemoryClock now) {
  const MemoryClock at = std::max(idle_at(where.bank, now), next_activate_);
  has_worked_ = true;
  open_rows_[where.bank] = where.row;
  banks_[where.bank] = {.precharge = at + timing_.ras, .column = at + timing_.rcd};
  window_ends_ = {window_ends_[1], window_ends_[2], window_ends_[3], at + timing_.faw};
  next_activate_ = std::max(at + timing_.rrd, window_ends_[0]);
}

MemoryClock DramBanks::refresh_due(uint64_t number) const {
  return first_round_ + (number + 1) * timing_.refi / banks_.size();
}

uint64_t DramBanks::count_refreshes(MemoryClock now) {
  if (timing_.refi == 0) return 0;
  const uint64_t due = ((now - first_round_ + 1) * banks_.size() - 1) / timing_.refi;
  return due - std::exchange(counted_refreshes_, due);
}

void DramBanks::refresh_until(MemoryClock now) {
  if (now < next_refresh_) return;
  has_worked_ = true;
  // After a long rest only the last rounds can still be felt.
  const uint64_t idle_rounds = (now - next_refresh_) / timing_.refi;
  if (idle_rounds > 2) refreshes_ += (idle_rounds - 2) * banks_.size();
  for (; (next_refresh_ = refresh_due(refreshes_)) <= now; ++refreshes_) {
    const size_t bank = refreshes_ % banks_.size();
    banks_[bank] = {.activate = idle_at(bank, next_refresh_) + timing_.rfc};
    open_rows_[bank] = kClosed;
  }
}

}  // namespace heddle
