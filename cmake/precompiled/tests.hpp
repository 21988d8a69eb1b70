// What most tests include of other libraries.
#pragma once

// A test that needs this would define it too late.
#define SC_INCLUDE_DYNAMIC_PROCESSES

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <random>
#include <systemc>

#include "cmake/precompiled/product.hpp"
