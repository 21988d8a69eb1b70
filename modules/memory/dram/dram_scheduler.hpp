// The choice of the DRAM channels' scheduler.
#pragma once

#include <heddle/dram.hpp>

namespace heddle {

extern const ChoiceParameter kDramScheduler;

}  // namespace heddle
