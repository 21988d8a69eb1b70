// DRAM that belongs to someone else's SystemC simulation, in which the GPU is then a guest.
#pragma once

#include <memory>

namespace heddle {

class DramModel;

class OutsideMemory {
 public:
  virtual ~OutsideMemory() = default;

  /// Takes the place of the model that dram.model names.
  virtual std::unique_ptr<DramModel> channel(unsigned index) = 0;
  /// While it does, a GPU in which nothing stirs is not deadlocked.
  virtual bool owes_response() const = 0;
};

}  // namespace heddle
