#include "runtime/record/record.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "runtime/exit_status.hpp"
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

void Record::add(const LaunchResult& launch) {
  const Program& program = *launch.program;
  counters.add(launch.statistics);
  profile.add(launch);
  timeline.add(launch);
  launches.push_back({launch.program, launch.grid, launch.block, launch.occupancy, launch.timed,
                      launch.interrupted, launch.fault, branches_of(program, launch.profile)});
  interrupted |= launch.interrupted;
  for (const Finding& finding : launch.findings) {
    const auto same = [&](const LocatedFinding& known) {
      return known.finding.line == finding.line && known.finding.kind == finding.kind &&
             known.file == program.file;
    };
    if (std::ranges::none_of(findings, same))
      findings.push_back({finding, program.file, program.signature.name});
  }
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

const RecordedLaunch* Record::faulted() const {
  for (const RecordedLaunch& launch : launches) {
    if (launch.fault) return &launch;
  }
  return nullptr;
}

}  // namespace heddle
