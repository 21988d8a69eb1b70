// How the processes of a program answer `heddle exec`. Each says when it starts to simulate, and at
// its end what came of it, so that one that is killed in between is missed. The channel is a file
// in the memory of `heddle exec`, which a full disk cannot spoil, and which processes reach by
// name, whatever descriptors their parents have closed.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "runtime/results/record/totals.hpp"

namespace heddle::cudart {

struct ProcessReport {
  pid_t process = 0;
  std::optional<Totals> totals = {};  ///< Missing until the process has written its outputs.
};

/// In the order in which the processes started.
std::vector<ProcessReport> read_reports(const std::string& channel);

/// Returns the caller's place in that order, from 1. Both throw an InputError on failure.
unsigned report_start(const std::string& channel);
void report_end(const std::string& channel, unsigned ordinal, const Totals& totals);

}  // namespace heddle::cudart
