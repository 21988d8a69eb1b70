// A workload on a device: its module loaded, its buffers allocated, its launches known to fit.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "runtime/device.hpp"
#include "runtime/workload/workload.hpp"

namespace heddle {

class ArgumentPacker;
class Session;

/// The options of a device that can load the workload.
DeviceOptions device_options_for(const Workload& workload);

class LoadedWorkload {
 public:
  /// Throws an InputError for anything that can be found wrong without running. Both arguments
  /// must outlive this object.
  LoadedWorkload(const Workload& workload, Device& device);

  /// Throws an InputError if a launch does not fit another machine.
  void check_fit(const Device& device) const;
  /// Throws an InputError if a buffer could not be saved.
  void check_saves() const;

  /// Gives the buffers their first contents.
  void fill() const;
  /// Launches until the end, a fault or an interrupt, and in the first case checks the
  /// expectations, unless the session stopped it. Returns whether it ended well.
  bool run(Session& session) const;
  /// Returns whether all were saved. Of any other it prints why not.
  bool save_buffers() const;

 private:
  struct Placed {
    const Buffer* buffer;
    Address address;
    std::span<std::byte> bytes;
  };

  void place(const Buffer& buffer, Address address, uint64_t bytes);
  void reserve(const Buffer& buffer);
  void allocate(const Buffer& buffer);
  void find_variable(const Buffer& variable, const Module& module);
  Launch prepare(const LaunchRequest& request, const Signature& kernel, Module& module) const;
  ArgumentPacker packer() const;
  void queue_launches(Session& session) const;

  const Workload& workload_;
  Device& device_;
  unsigned pointer_bytes_ = 8;
  std::vector<Placed> placed_;
  std::map<std::string, Module::Variable> by_name_;
  std::vector<Launch> launches_;
};

}  // namespace heddle
