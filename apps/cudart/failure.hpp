// How the runtime's code refuses a call. The call's wrapper turns it into the return value.
#pragma once

#include <heddle/error.hpp>
#include <optional>

#include "apps/cudart/abi.hpp"

namespace heddle::cudart {

struct Failure {
  Error error;
  /// If it is set, the fault is in the program's file and not in the call: the user is told, and
  /// the run ends as one with bad input.
  std::optional<InputError> bad_input = {};
};

inline void require(bool condition, Error error = Error::invalid_value) {
  if (!condition) throw Failure{error};
}

/// Stores a result through one of the program's pointers.
template <class T, class Value>
void put(T* result, const Value& value) {
  require(result != nullptr);
  *result = static_cast<T>(value);
}

}  // namespace heddle::cudart
