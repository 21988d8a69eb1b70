// Saves a launch as a workload that `heddle run` replays: a folder with the PTX, the memory that
// the kernel can reach, and what the launch left there. Everything keeps its address, so that
// pointers inside buffers and arguments stay good.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "apps/cudart/device_code.hpp"

namespace heddle::cudart {

class Capture {
 public:
  explicit Capture(std::string directory) : directory_(std::move(directory)) {}

  bool has(const std::string& kernel_name) const { return kernels_.contains(kernel_name); }

  /// Before the launch, saves its inputs. A program's second process saves 4-walk.2.yaml.
  void begin(unsigned process, uint64_t number, const Image& image, const Launch& launch,
             const GlobalMemory& memory);
  /// After it, saves the buffers that changed as expectations, and writes the workload file.
  void end(const LaunchResult& result, const GlobalMemory& memory);

 private:
  struct SavedBuffer {
    std::string name;
    Address base;
    uint64_t bytes;
    size_t hash;
  };

  void save(const std::string& file, std::string_view bytes) const;

  const std::string directory_;
  std::set<std::string> kernels_;

  // Of the launch in progress.
  std::string name_;
  std::string head_;
  std::string launch_;
  std::vector<SavedBuffer> buffers_;
};

}  // namespace heddle::cudart
