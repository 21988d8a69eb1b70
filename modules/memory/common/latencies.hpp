// Latencies that both memory models use.
#pragma once

#include <heddle/parameter.hpp>

namespace heddle {

inline const IntegerParameter kConstantLatency{
    "latency.constant",
    27,
    {1, 100000},
    "cycles",
    "A load of a parameter, or of a constant that hits in the constant cache"};

}  // namespace heddle
