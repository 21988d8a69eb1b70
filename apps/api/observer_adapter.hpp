// Turns the simulator's machine operations back into the PTX instructions that the API shows.
#pragma once

#include <heddle/observer.hpp>
#include <memory>

#include "arch/execution/observer.hpp"

namespace heddle::v1 {

std::unique_ptr<heddle::Observer> adapt(std::shared_ptr<Observer> observer);

}  // namespace heddle::v1
