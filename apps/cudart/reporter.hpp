// What this process tells the user and `heddle exec`: findings as they come, and at the end its
// record. A process takes part from its first launch, or from the first thing that it cannot do.
#pragma once

#include <sys/types.h>

#include <map>
#include <string>

#include "apps/cudart/abi.hpp"
#include "apps/cudart/lifetime.hpp"
#include "runtime/session/session.hpp"

namespace heddle::cudart {

class Reporter {
 public:
  Reporter(Session& session, std::string channel)
      : session_(session), channel_(std::move(channel)) {}

  /// Makes this process one of those that report, and returns its number among them, from 1.
  unsigned take_part();
  /// False for a forked copy of such a process, until that has something of its own.
  bool takes_part() const;

  void note(const LocatedFinding& located);
  void warn(const std::string& kind, const std::string& message);
  /// Part of the program cannot be simulated, so the run ends as one with bad input.
  void reject(const InputError& error);

  /// The run fails unless the program shows that it knows of the `error` that `cause` gave it: one
  /// that provokes an error on purpose passes, and one that goes on blindly does not.
  void expect_to_be_asked(Error error, const LocatedFinding& cause);
  void was_asked(Error error) { unheard_.erase(error); }

  /// Writes the summary and the record, once.
  void finish(Ending ending);

 private:
  void note_ending(Ending ending);

  Session& session_;
  const std::string channel_;
  pid_t process_ = 0;
  unsigned ordinal_ = 0;
  std::map<Error, LocatedFinding> unheard_;
};

}  // namespace heddle::cudart
