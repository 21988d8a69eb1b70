// The person at the terminal: telling them of progress and problems, and hearing their Ctrl-C.
#pragma once

#include <atomic>
#include <string_view>

namespace heddle {

/// Prints "heddle: LABEL: MESSAGE" on standard error.
void print_message(std::string_view label, std::string_view message);

/// From now on SIGINT and SIGTERM only set the returned flag. Another one, a second or more later,
/// ends the process as usual.
const std::atomic<bool>& catch_interrupts();

/// Whether a further signal, so long after the first, is someone insisting that the process end at
/// once. Wrappers such as timeout send one signal twice, and a closed pipe sends many.
bool is_a_second_thought(int signal, double seconds_later);

class Stopwatch {
 public:
  Stopwatch();
  double seconds() const;

 private:
  double start_;
};

/// One line on standard error that is drawn over and over. Off a terminal it is never due.
class StatusLine {
 public:
  StatusLine();
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine() { clear(); }

  /// True a few times a second, once the work has proved to be long.
  bool due() const { return on_terminal_ && clock_.seconds() >= next_; }
  void show(std::string_view text);
  void clear();

 private:
  Stopwatch clock_;
  double next_ = 0.5;
  bool on_terminal_;
  bool shown_ = false;
};

}  // namespace heddle
