// A child that stands in for this process at the terminal: the user's program, or the compiler.
#pragma once

#include "apps/host/process.hpp"

namespace heddle::host {

/// From now on SIGINT, SIGTERM and SIGHUP do not end this process, but go to its child.
void relay_signals();
/// The first of those that came, or 0.
int relayed_signal();

/// Waits for the child, and relays signals to it. Returns its exit status as a shell gives it: 128
/// and the number if a signal ended it, or came before it could start. Throws an InputError if it
/// cannot start.
int run_in_foreground(Child child);
/// Whether any process that a child left behind is still running.
bool has_descendants();

}  // namespace heddle::host
