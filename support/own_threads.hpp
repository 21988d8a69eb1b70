// Heddle's threads, as against those of a program in which it runs.
#pragma once

#include <functional>
#include <thread>

namespace heddle {

/// It begins on another core than the caller's, takes no signal that is meant for the program, and
/// has a name by which debuggers show it as Heddle's.
std::jthread start_own_thread(std::function<void(std::stop_token)> body);

unsigned count_program_threads();

}  // namespace heddle
