// The choice of the reconvergence policy.
#pragma once

#include <heddle/reconvergence.hpp>

namespace heddle {

extern const ChoiceParameter kReconvergencePolicy;
/// In messages.
inline constexpr const char* kReconvergence = "the reconvergence policy";

}  // namespace heddle
