// Everything that came of a run, and its three renderings. docs/results.md describes them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/launch_result.hpp"
#include "runtime/record/warp_steps.hpp"
#include "support/config.hpp"

namespace heddle {

enum class Status : uint8_t { ok, mismatch, fault, interrupted };

std::string_view name(Status status);

/// A buffer that does not hold what was expected.
struct Mismatch {
  struct Element {
    uint64_t index = 0;
    std::string got;
    std::string expected;
  };

  std::string buffer;
  SourceLocation where;  ///< Of the expectation.
  uint64_t elements = 0;
  uint64_t wrong = 0;
  std::vector<Element> first;
};

std::string to_string(const Mismatch& mismatch);

struct LocatedFinding {
  Finding finding;
  std::string file;
  std::string kernel;
};

struct Record {
  std::string target;
  std::string config_name;
  Config config;
  std::vector<LaunchResult> launches;
  std::vector<LocatedFinding> findings;  ///< One for each kind and line, over all launches.
  unsigned buffers_checked = 0;
  std::vector<Mismatch> mismatches;
  WarpSteps warp_steps;
  /// Why a CUDA program's kernel or call was refused, the first time that one was. It is a fault.
  std::optional<InputError> refusal;
  bool interrupted = false;
  double host_seconds = 0;

  Status status() const;
  int exit_status() const;
  /// The first launch that faulted, or null.
  const LaunchResult* faulted() const;
  /// The sum over all launches. It has cycles, instructions and issue slots even if they do not.
  Statistics total() const;
};

std::string to_json(const Record& record);
/// A row for each launch and one for the total.
std::string to_csv(const Record& record);
/// For people. It fits a screen.
std::string summary(const Record& record);

}  // namespace heddle
