// Errors as they cross between the simulator and a user's code.
#pragma once

#include <heddle/error.hpp>
#include <string>

#include "support/error.hpp"

namespace heddle::v1 {

/// Calls `action`, and throws the API's error in place of the simulator's.
template <class Action>
decltype(auto) with_api_errors(const Action& action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw Error(error.what());
  }
}

/// Calls the code of `culprit`. What that throws is bad input, and no bug in Heddle.
template <class Action>
decltype(auto) blaming(const char* culprit, const Action& action) {
  try {
    return action();
  } catch (const std::exception& error) {
    throw InputError(std::string(culprit) + " failed: " + error.what());
  }
}

}  // namespace heddle::v1
