// What a policy or an observer throws is bad input, and no bug in Heddle.
#pragma once

#include <heddle/error.hpp>

namespace heddle {

/// Throws the InputError that `error` is, or else one that names the culprit.
[[noreturn]] void blame(const char* culprit, const std::exception& error);
[[noreturn]] void refuse_pick(const char* culprit, size_t index, size_t count);

template <class Action>
decltype(auto) blaming(const char* culprit, const Action& action) {
  try {
    return action();
  } catch (const std::exception& error) {
    blame(culprit, error);
  }
}

/// Calls a policy that returns an index, which must be below `count`.
template <class Action>
size_t picking(const char* culprit, size_t count, const Action& action) {
  const size_t index = blaming(culprit, action);
  if (index >= count) refuse_pick(culprit, index, count);
  return index;
}

}  // namespace heddle
