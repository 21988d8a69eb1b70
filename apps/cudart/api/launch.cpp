// Launches, and what programs ask about kernels. The handle of a kernel is its host function.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "apps/cudart/properties.hpp"
#include "apps/cudart/runtime.hpp"
#include "modules/messages/machine.hpp"
#include "runtime/host_view.hpp"
#include "runtime/kernel_name.hpp"
#include "runtime/launch_check.hpp"

namespace heddle::cudart {
namespace {

/// A kernel with what it needs from the machine.
struct Function {
  Function(Runtime& runtime, const void* host_function)
      : config(runtime.config()),
        kernel(runtime.code().kernel(host_function)),
        program(runtime.code().program(kernel)) {}

  /// What ptxas gave the kernel, which is what limits it on hardware; or else Heddle's own count.
  unsigned registers() const {
    const auto found = kernel.image->registers.find(kernel.name);
    if (found == kernel.image->registers.end()) return charged_registers(config, *program);
    return std::clamp<uint64_t>(found->second, 1, config[kMaxRegistersPerThread]);
  }

  unsigned blocks_per_sm(uint64_t threads, uint64_t dynamic_shared_bytes) const {
    if (threads > config[kMaxThreadsPerBlock] || dynamic_shared_bytes > config[kSharedBytesPerSm])
      return 0;
    return compute_occupancy(
               config, {threads, registers(), program->static_shared_bytes + dynamic_shared_bytes})
        .blocks_per_sm;
  }

  uint64_t max_threads() const {
    constexpr uint64_t kStep = 32;
    uint64_t threads = config[kMaxThreadsPerBlock];
    for (const auto& bound : {program->signature.max_block, program->signature.required_block}) {
      if (bound) threads = std::min(threads, bound->volume());
    }
    while (threads > kStep && blocks_per_sm(threads, 0) == 0)
      threads = (threads - 1) / kStep * kStep;
    return threads;
  }

  /// What is left of `total` bytes of shared memory beside the kernel's static ones.
  uint64_t shared_room(uint64_t total) const {
    return total - std::min<uint64_t>(total, program->static_shared_bytes);
  }

  uint64_t max_dynamic_shared_bytes() const {
    return kernel.max_dynamic_shared_bytes.value_or(
        shared_room(std::min(config[kSharedBytesPerBlock], config[kSharedBytesPerSm])));
  }

  const Config& config;
  Kernel& kernel;
  const std::shared_ptr<const Program> program;
};

/// Many programs ignore a launch's error and then puzzle over their results, so the user is told.
void check(Runtime& runtime, const Function& function, const Launch& launch, bool cooperative) {
  const auto fail = [&](Error error, const std::string& cause) {
    runtime.warn_once(fmt::format("cannot launch {}: {}", short_name(function.kernel.name), cause));
    throw Failure{error};
  };
  if (launch.block.z > kMaxBlockDepth) {
    fail(Error::invalid_configuration, fmt::format("a block is at most {} deep", kMaxBlockDepth));
  }
  if (launch.dynamic_shared_bytes > function.max_dynamic_shared_bytes()) {
    fail(Error::invalid_value,
         fmt::format("it asks for {} bytes of dynamic shared memory, and its limit is {}",
                     launch.dynamic_shared_bytes, function.max_dynamic_shared_bytes()));
  }
  const uint64_t threads = launch.block.volume();
  const uint64_t resident =
      function.blocks_per_sm(threads, launch.dynamic_shared_bytes) * function.config[kSmCount];
  try {
    runtime.device().check(launch);
  } catch (const InputError& error) {
    runtime.warn_once(error.what());
    const bool is_too_heavy = resident == 0 && threads <= function.config[kMaxThreadsPerBlock];
    throw Failure{is_too_heavy ? Error::launch_out_of_resources : Error::invalid_configuration};
  }
  if (cooperative && launch.grid.volume() > resident) {
    fail(Error::cooperative_launch_too_large,
         fmt::format("a cooperative grid must be resident, and only {} of its {} blocks fit",
                     resident, launch.grid.volume()));
  }
}

/// A grid-wide sync counts arrivals in memory that the runtime provides, after a word for its size.
void provide_workspace(Runtime& runtime, Launch& launch) {
  constexpr std::array<Word, 2> kFresh = {8, 0};
  Address& workspace = runtime.resources().grid_workspace;
  if (workspace == 0) workspace = runtime.memory().allocate(sizeof kFresh, "grid workspace");
  runtime.device().write(workspace, std::as_bytes(std::span(kFresh)));
  launch.environment[1] = static_cast<Word>(workspace >> 32);
  launch.environment[2] = static_cast<Word>(workspace);
}

void launch(Runtime& runtime, const void* host_function, const LaunchConfig& shape,
            void** arguments, bool cooperative) {
  runtime.stream(shape.stream);
  const Function function(runtime, host_function);
  const Signature& signature = function.program->signature;
  Launch request{function.program,
                 shape.grid,
                 shape.block,
                 shape.dynamic_shared_bytes,
                 std::vector<std::byte>(signature.parameter_bytes),
                 function.registers()};
  require(arguments != nullptr || signature.parameters.empty());
  for (const KernelParameter& parameter : signature.parameters) {
    std::memcpy(request.parameters.data() + parameter.offset, *arguments++, parameter.bytes);
  }
  check(runtime, function, request, cooperative);
  if (cooperative) provide_workspace(runtime, request);
  runtime.launch(function.kernel, std::move(request));
}

/// The <<<...>>> of a launch whose arguments are being evaluated, which may launch in turn.
struct PendingShape {
  LaunchConfig shape;
  PendingShape* outer;
};

/// It has no destructor, since the program's own destructors may launch after it would have run.
thread_local PendingShape* pending = nullptr;

}  // namespace

CUDA_API unsigned __cudaPushCallConfiguration(Dim3 grid, Dim3 block, size_t shared, Stream stream) {
  pending = new PendingShape{{grid, block, shared, stream}, pending};
  return 0;
}

CUDA_API Error __cudaPopCallConfiguration(Dim3* grid, Dim3* block, size_t* shared, Stream* stream) {
  if (pending == nullptr) return last_error() = Error::missing_configuration;
  const LaunchConfig shape = pending->shape;
  delete std::exchange(pending, pending->outer);
  *grid = shape.grid;
  *block = shape.block;
  *shared = shape.dynamic_shared_bytes;
  *stream = shape.stream;
  return Error::success;
}

CUDA_API Error cudaGetKernel(const void** handle, const void* function) {
  return call(Reach::host, [&](Runtime& runtime) {
    runtime.code().kernel(function);
    put(handle, function);
  });
}

CUDA_API Error __cudaGetKernel(const void** handle, const void* function) {
  return cudaGetKernel(handle, function);
}

CUDA_API Error cudaLaunchKernel(const void* function, Dim3 grid, Dim3 block, void** arguments,
                                size_t shared, Stream stream) {
  return call([&](Runtime& runtime) {
    launch(runtime, function, {grid, block, shared, stream}, arguments, false);
  });
}

CUDA_API Error __cudaLaunchKernel(const void* function, Dim3 grid, Dim3 block, void** arguments,
                                  size_t shared, Stream stream) {
  return cudaLaunchKernel(function, grid, block, arguments, shared, stream);
}

CUDA_API Error cudaLaunchCooperativeKernel(const void* function, Dim3 grid, Dim3 block,
                                           void** arguments, size_t shared, Stream stream) {
  return call([&](Runtime& runtime) {
    launch(runtime, function, {grid, block, shared, stream}, arguments, true);
  });
}

CUDA_API Error cudaLaunchKernelExC(const LaunchConfig* shape, const void* function,
                                   void** arguments) {
  return call([&](Runtime& runtime) {
    require(shape != nullptr);
    bool cooperative = false;
    for (const auto& [id, value] : std::span(shape->attributes, shape->attribute_count)) {
      if (id == LaunchAttribute::cooperative) cooperative = value[0] != 0;
      if (id == LaunchAttribute::cluster_dimension &&
          Dim3{value[0], value[1], value[2]}.volume() > 1) {
        refuse(runtime, "cudaLaunchKernelEx with clusters");
      }
    }
    launch(runtime, function, *shape, arguments, cooperative);
  });
}

CUDA_API Error cudaFuncGetAttributes(FunctionAttributes* result, const void* host_function) {
  return call([&](Runtime& runtime) {
    const Function function(runtime, host_function);
    const Program& program = *function.program;
    put(result,
        FunctionAttributes{
            .shared_bytes = program.static_shared_bytes,
            .constant_bytes = program.constant_bytes,
            .local_bytes = program.frame_bytes,
            .max_threads_per_block = static_cast<int>(function.max_threads()),
            .registers = static_cast<int>(function.registers()),
            .ptx_target = static_cast<int>(program.target),
            .binary_target = static_cast<int>(function.config[kComputeCapability]),
            .cache_mode_ca = 0,
            .max_dynamic_shared_bytes = static_cast<int>(function.max_dynamic_shared_bytes()),
            .preferred_carveout = function.kernel.preferred_carveout,
            .clusters = {}});
  });
}

CUDA_API Error cudaFuncSetAttribute(const void* host_function, int attribute, int value) {
  constexpr int kMaxDynamicShared = 8;
  constexpr int kPreferredCarveout = 9;
  return call([&](Runtime& runtime) {
    const Function function(runtime, host_function);
    if (attribute == kMaxDynamicShared) {
      require(static_cast<unsigned>(value) <=
              function.shared_room(function.config[kSharedBytesPerSm]));
      function.kernel.max_dynamic_shared_bytes = value;
    } else {
      require(attribute == kPreferredCarveout && value >= -1 && value <= 100);
      function.kernel.preferred_carveout = value;
    }
  });
}

CUDA_API Error cudaFuncSetCacheConfig(const void* function, int /*preference*/) {
  return call([&](Runtime& runtime) { runtime.code().kernel(function); });
}

CUDA_API Error cudaFuncSetSharedMemConfig(const void* function, int bank_size) {
  return cudaFuncSetCacheConfig(function, bank_size);
}

CUDA_API Error cudaFuncGetName(const char** name, const void* function) {
  return call([&](Runtime& runtime) { put(name, runtime.code().kernel(function).name.c_str()); });
}

CUDA_API Error cudaFuncGetParamInfo(const void* host_function, size_t index, size_t* offset,
                                    size_t* bytes) {
  return call([&](Runtime& runtime) {
    const Function function(runtime, host_function);
    const std::vector<KernelParameter>& parameters = function.program->signature.parameters;
    require(index < parameters.size());
    put(offset, parameters[index].offset);
    if (bytes != nullptr) *bytes = parameters[index].bytes;
  });
}

CUDA_API Error cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* host_function,
                                                             int threads, size_t shared) {
  return call([&](Runtime& runtime) {
    require(threads > 0);
    put(blocks, Function(runtime, host_function).blocks_per_sm(threads, shared));
  });
}

CUDA_API Error cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks,
                                                                      const void* host_function,
                                                                      int threads, size_t shared,
                                                                      unsigned /*flags*/) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, host_function, threads, shared);
}

CUDA_API Error cudaOccupancyAvailableDynamicSMemPerBlock(size_t* shared, const void* host_function,
                                                         int blocks, int threads) {
  return call([&](Runtime& runtime) {
    const Function function(runtime, host_function);
    const auto fits = [&](uint64_t bytes) {
      return function.blocks_per_sm(threads, bytes) >= static_cast<unsigned>(blocks);
    };
    require(blocks > 0 && threads > 0 && fits(0));
    uint64_t bytes = std::min(function.max_dynamic_shared_bytes(),
                              function.shared_room(function.config[kSharedBytesPerSm] / blocks));
    while (!fits(bytes)) --bytes;  // By less than the granularity of shared memory.
    put(shared, bytes);
  });
}

}  // namespace heddle::cudart
