// A value change dump, written by sc_trace in a simulation of its own. One cycle is one nanosecond.
//
// The GPU's clock domain runs many cycles within one SystemC time step, so signals traced in place
// would show only the last of them. Here the values are played back one cycle at a time.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "arch/program/types.hpp"

namespace heddle {

class Waveform {
 public:
  /// Writes the file `stem`.vcd.
  explicit Waveform(const std::string& stem);
  ~Waveform();

  /// Adds a signal, which starts as 0, and returns its value to be set. Dots in the name make
  /// scopes. All signals are added before time first advances.
  uint64_t& add(const std::string& name, unsigned bits);

  /// The values hold from the present cycle up to `cycle`. Throws an InputError if the file cannot
  /// be made.
  void advance_to(Cycle cycle);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace heddle
