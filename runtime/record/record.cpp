#include "runtime/record/record.hpp"

#include <fmt/core.h>

#include <array>

#include "runtime/exit_status.hpp"
#include "runtime/record/figures.hpp"
#include "support/text.hpp"

namespace heddle {

std::string_view name(Status status) {
  static constexpr std::array kNames = {"ok", "mismatch", "fault", "interrupted"};
  return kNames.at(static_cast<size_t>(status));
}

std::string to_string(const Mismatch& mismatch) {
  std::string text =
      fmt::format("{}: buffer '{}' differs in {} of {}", to_string(mismatch.where), mismatch.buffer,
                  format_count(mismatch.wrong), format_count(mismatch.elements, "element"));
  for (const auto& [index, got, expected] : mismatch.first) {
    text += fmt::format("\n  {}[{}] is {}, expected {}", mismatch.buffer, index, got, expected);
  }
  return text;
}

Status Record::status() const {
  if (faulted() != nullptr || refusal) return Status::fault;
  if (interrupted) return Status::interrupted;
  return mismatches.empty() ? Status::ok : Status::mismatch;
}

int Record::exit_status() const {
  if (faulted() != nullptr) return kExitFault;
  if (interrupted) return kExitInterrupted;
  for (const LocatedFinding& located : findings) {
    if (located.finding.severity == Finding::Severity::error) return kExitFailed;
  }
  return mismatches.empty() ? kExitOk : kExitFailed;
}

const LaunchResult* Record::faulted() const {
  for (const LaunchResult& launch : launches) {
    if (launch.fault) return &launch;
  }
  return nullptr;
}

Statistics Record::total() const {
  Statistics sum;
  for (const LaunchResult& launch : launches) sum += launch.statistics;
  for (const std::string_view counter : kCountersOfEveryRun) sum.add({counter, "", ""}, 0);
  return sum;
}

}  // namespace heddle
