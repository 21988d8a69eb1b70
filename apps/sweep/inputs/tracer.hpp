// Runs a program under ptrace, and logs the files and variables that any of its processes uses.
// That needs no privilege, and sees static programs and the dynamic loader too.
#pragma once

#include <string>

namespace heddle::sweep {

/// Stands for execv in a process made for the purpose, which ends as the program does. If tracing
/// proves impossible, it kills the program and ends the log with Use::give_up.
[[noreturn]] void exec_traced(char* const* words, const std::string& log_path);

}  // namespace heddle::sweep
