#include "runtime/results/record/verdict.hpp"

#include <algorithm>
#include <array>

#include "runtime/results/record/record.hpp"

namespace heddle {
namespace {

using Severity = Finding::Severity;

std::string first_line(std::string_view text) {
  return std::string(text.substr(0, text.find('\n')));
}

LocatedFinding finding_of_fault(const RecordedFault& recorded) {
  const Fault& fault = recorded.fault;
  const Program& program = *recorded.program;
  std::string message = fault.what();
  const std::string place = to_string(SourceLocation{program.file, fault.line()}) + ": ";
  if (message.starts_with(place)) message.erase(0, place.size());
  return {{recorded.was_handled ? Severity::warning : Severity::error,
           std::string(name(fault.kind())), fault.line(), message, true},
          program.file,
          program.signature.name};
}

Verdict judge(const RecordedFault& recorded) {
  return {.status = Status::fault,
          .cause = first_line(recorded.fault.what()),
          .exit_status = recorded.was_handled ? kExitOk : kExitFault};
}

Verdict judge(const LocatedFinding& located) {
  const std::string line = first_line(to_string(located));
  const int exit_status = located.finding.severity == Severity::error ? kExitFailed : kExitOk;
  if (located.finding.invalidates) return {Status::invalid, line, {}, exit_status};
  return {Status::ok, "", {line}, exit_status};
}

}  // namespace

std::string_view name(Status status) {
  static constexpr std::array kNames = {"ok",          "invalid", "mismatch",
                                        "interrupted", "fault",   "fault"};
  return kNames.at(static_cast<size_t>(status));
}

Verdict& Verdict::operator+=(const Verdict& other) {
  if (other.status > status) {
    status = other.status;
    cause = other.cause;
  }
  for (const std::string& warning : other.warnings) {
    if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
  }
  exit_status = std::max(exit_status, other.exit_status);
  return *this;
}

std::vector<LocatedFinding> all_findings(const Record& record) {
  std::vector<LocatedFinding> findings = record.findings;
  for (const RecordedFault& fault : record.faults) add_if_new(findings, finding_of_fault(fault));
  const auto explains = [](const LocatedFinding& located) { return located.finding.invalidates; };
  if (record.launches.empty() && !record.interrupted && std::ranges::none_of(findings, explains))
    findings.push_back({{Severity::warning, "no_kernel", 0, kNoKernel, true}});
  return findings;
}

Verdict interruption() {
  return {Status::interrupted, "stopped from outside", {}, kExitInterrupted};
}

Verdict judge(const Record& record) {
  Verdict verdict;
  for (const RecordedFault& fault : record.faults) verdict += judge(fault);
  if (record.refusal)
    verdict += {Status::bad_input, first_line(record.refusal->what()), {}, kExitBadInput};
  if (record.interrupted) verdict += interruption();
  for (const Mismatch& mismatch : record.mismatches)
    verdict += {Status::mismatch, first_line(to_string(mismatch)), {}, kExitFailed};
  for (const LocatedFinding& located : all_findings(record)) verdict += judge(located);
  return verdict;
}

}  // namespace heddle
