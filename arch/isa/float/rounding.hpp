// Rounding modes. Single- and double-precision arithmetic runs on the host's IEEE unit, which must
// therefore be in its default state, and is switched for the length of a directed operation.
#pragma once

#include <cfenv>
#include <cstdint>

namespace heddle::isa {

enum class Rounding : uint8_t { nearest_even, toward_zero, down, up, nearest_away };

/// While it lives, the calling thread rounds to nearest, keeps subnormals and never traps, whatever
/// the program around the simulator has set. Hold one around a launch.
class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
  DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;
  ~DefaultFloatEnvironment() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};

/// While it lives, the calling thread rounds in one of the four IEEE directions.
class HostRounding {
 public:
  explicit HostRounding(Rounding rounding) { set(rounding); }
  HostRounding(const HostRounding&) = delete;
  HostRounding& operator=(const HostRounding&) = delete;
  ~HostRounding() { set(Rounding::nearest_even); }

 private:
  static void set(Rounding rounding);
};

}  // namespace heddle::isa
