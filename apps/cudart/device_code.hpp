// The program's device code. Before main, the program registers each fat binary, and the host
// addresses that stand for its kernels and variables. A module is parsed when it is first needed.
// A program may also load and unload images as it runs.
#pragma once

#include <list>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "apps/cudart/failure.hpp"
#include "apps/cudart/handle.hpp"
#include "runtime/device.hpp"

namespace heddle::cudart {

struct DeviceImage;

/// The handle of a module or of a library.
enum class ModuleId : uintptr_t {};

/// One registered fat binary, or one loaded image. It may stand for several that link together.
struct Image {
  enum class Origin : uint8_t {
    program,
    module,  ///< It belongs to a context, so a reset unloads it.
    library,
  };

  struct ManagedVariable {
    std::string name;
    void** pointer;  ///< Through which host code reaches it, if the program registered it.
  };

  const void* wrapper = nullptr;
  unsigned number = 0;
  Origin origin = Origin::program;
  ModuleId id = new_handle<ModuleId>();
  std::vector<ManagedVariable> managed = {};
  std::map<std::string, const void*, std::less<>> kernels = {};  ///< Their handles.
  bool is_unloaded = false;

  // Once it is loaded.
  Module* module = nullptr;
  std::vector<PtxSource> sources = {};
  std::map<std::string, unsigned> registers = {};  ///< By kernel, if there is machine code too.
  Address place = 0;  ///< GlobalMemory::next_place() before its variables were allocated.
  std::vector<Address> allocations = {};
  std::optional<Failure> failure = {};
};

/// The texts as `stem`.ptx, `stem`.2.ptx and so on.
std::vector<PtxSource> sources_named(const std::string& stem, std::vector<std::string> texts);

struct Kernel {
  Image* image = nullptr;
  std::string name;
  std::optional<uint64_t> max_dynamic_shared_bytes = {};
  std::optional<unsigned> carve_out = {};
  CachePreference cache_preference = CachePreference::none;
  Dim3 required_cluster{0, 0, 0};  ///< It counts once all three have been set.
  bool allows_large_clusters = false;
};

class DeviceCode {
 public:
  explicit DeviceCode(Device& device) : device_(device) {}

  Image& add_image(const void* wrapper);
  /// Loads it at once. Its PTX is called after `stem`.
  Image& add_image(Image::Origin origin, DeviceImage code, const std::string& stem);
  void add_kernel(Image& image, const void* host_function, const char* name);
  void add_variable(Image& image, const void* host_variable, const char* name);

  Module& load(Image& image);
  /// Frees its variables, and makes its handles stale. No launch of its kernels may be pending.
  void unload(Image& image);
  Image& image(ModuleId id);
  /// What the next image is called in messages, unless it comes from a file.
  std::string next_stem() const;

  /// A kernel's handle is its host function, if it has one.
  bool has_kernel(const void* handle) const;
  Kernel& kernel(const void* handle);
  /// Null if the module has no such kernel.
  const void* kernel_handle(const Module& module, std::string_view name) const;
  std::shared_ptr<const Program> program(const Kernel& kernel);
  Module::Variable variable(const void* host_variable);

  /// Going by the version of the first PTX.
  bool is_from_cuda_12();

  /// Variables get their first values again. Managed ones keep their addresses, which the host
  /// holds.
  void reset();

 private:
  struct Symbol {
    Image* image;
    std::string name;
  };

  /// Fills in the sources and the registers.
  void extract(Image& image) const;
  void share_managed_variables(Image& image);
  void free_variables(Image& image);
  void drop_module(Image& image);

  Device& device_;
  std::optional<bool> is_from_cuda_12_;
  std::list<Image> images_;
  std::map<const void*, Kernel> kernels_;
  std::map<const void*, Symbol> variables_;
};

}  // namespace heddle::cudart
