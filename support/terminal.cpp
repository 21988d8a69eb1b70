#include "support/terminal.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <ctime>

#include "support/text.hpp"

namespace heddle {
namespace {

std::atomic<bool> interrupted;
std::atomic<double> interrupted_at;

/// Unlike std::chrono, this is documented as safe in a signal handler.
double now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

void on_interrupt(int signal) {
  if (!interrupted.exchange(true)) {
    interrupted_at = now();
  } else if (is_a_second_thought(signal, now() - interrupted_at)) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }
}

}  // namespace

void print_message(std::string_view label, std::string_view message) {
  std::fflush(stdout);
  std::fputs(fmt::format("heddle: {}: {}\n", label, printable(message)).c_str(), stderr);
}

const std::atomic<bool>& catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = on_interrupt;
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
  return interrupted;
}

bool is_a_second_thought(int signal, double seconds_later) {
  return (signal == SIGINT || signal == SIGTERM) && seconds_later >= 1;
}

Stopwatch::Stopwatch() : start_(now()) {}

double Stopwatch::seconds() const { return now() - start_; }

StatusLine::StatusLine() : on_terminal_(isatty(STDERR_FILENO) != 0) {}

void StatusLine::show(std::string_view text) {
  winsize window{};
  const bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0;
  const std::string line = shorten(printable(text), (known ? window.ws_col : 80) - 1);
  std::fprintf(stderr, "\r%s\x1b[K", line.c_str());
  shown_ = true;
  next_ = clock_.seconds() + 0.1;
}

void StatusLine::clear() {
  if (shown_) std::fputs("\r\x1b[K", stderr);
  shown_ = false;
}

}  // namespace heddle
