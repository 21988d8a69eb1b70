// Whether a run's figures can be trusted. The record, the summary, the report, a sweep's row and
// the exit status all follow from this one judgement.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/exit_status.hpp"

namespace heddle {

struct LocatedFinding;
struct Record;

/// How the cause of a run without a launch begins.
inline constexpr const char* kNoKernel = "no kernel was launched";

/// Each outranks those before it.
enum class Status : uint8_t { ok, invalid, mismatch, interrupted, bad_input, fault };

/// As the record has it, where bad input is a kind of fault.
std::string_view name(Status status);

struct Verdict {
  /// Keeps the worse of the two, and the warnings of both.
  Verdict& operator+=(const Verdict& other);

  Status status = Status::ok;
  std::string cause = {};                  ///< One line. Empty if the status is ok.
  std::vector<std::string> warnings = {};  ///< A line for each finding that leaves the status be.
  int exit_status = kExitOk;
};

/// The record's own findings, and one for each fault and for a run without a kernel.
std::vector<LocatedFinding> all_findings(const Record& record);

Verdict judge(const Record& record);
Verdict interruption();

}  // namespace heddle
