// Launches.
#include <fmt/format.h>

#include <cstring>
#include <utility>

#include "apps/cudart/function.hpp"
#include "apps/cudart/properties.hpp"
#include "modules/messages/machine.hpp"
#include "runtime/host_view.hpp"
#include "runtime/kernel_name.hpp"

namespace heddle::cudart {
namespace {

/// The <<<...>>> of a launch whose arguments are being evaluated, which may launch in turn.
struct PendingShape {
  LaunchConfig shape;
  PendingShape* outer;
};

/// It has no destructor, since the program's own destructors may launch after it would have run.
thread_local PendingShape* pending = nullptr;
/// The next launch was written with <<<...>>>, so its program sees no return value.
thread_local bool is_silent = false;

/// A launch that CUDA would turn down on this GPU.
struct Refusal {
  Error error;
  std::string message;
};

std::optional<Refusal> check(Runtime& runtime, const Function& function, const Launch& launch,
                             Stream stream, bool cooperative) {
  const auto refusal = [&](Error error, const std::string& cause) {
    return Refusal{error,
                   fmt::format("cannot launch {}: {}", short_name(function.kernel.name), cause)};
  };
  if (!runtime.has(stream))
    return refusal(Error::invalid_resource_handle, "its stream does not exist");
  if (launch.block.z > kMaxBlockDepth) {
    return refusal(Error::invalid_configuration,
                   fmt::format("a block is at most {} deep", kMaxBlockDepth));
  }
  if (launch.dynamic_shared_bytes > function.max_dynamic_shared_bytes()) {
    return refusal(Error::invalid_value,
                   fmt::format("it asks for {} bytes of dynamic shared memory, and its limit is {}",
                               launch.dynamic_shared_bytes, function.max_dynamic_shared_bytes()));
  }
  const Config& config = runtime.config();
  const uint64_t resident = function.blocks_per_sm(launch) * config[kSmCount];
  try {
    runtime.device().check(launch);
  } catch (const InputError& error) {
    const bool is_too_heavy = resident == 0 && launch.block.volume() <= config[kMaxThreadsPerBlock];
    return Refusal{is_too_heavy ? Error::launch_out_of_resources : Error::invalid_configuration,
                   error.what()};
  }
  if (cooperative && launch.grid.volume() > resident) {
    return refusal(
        Error::cooperative_launch_too_large,
        fmt::format("a cooperative grid must be resident, and only {} of its {} blocks fit",
                    resident, launch.grid.volume()));
  }
  return std::nullopt;
}

/// Many programs ignore a launch's error, and would seem the faster for the work that they lost.
[[noreturn]] void fail(Runtime& runtime, const Function& function, const Launch& launch,
                       const Refusal& refusal, bool silently) {
  const auto is_empty = [](Dim3 size) { return size.x == 0 || size.y == 0 || size.z == 0; };
  const bool loses_work = !is_empty(launch.grid) && !is_empty(launch.block);
  const Program& program = *function.program;
  const LocatedFinding located{{Finding::Severity::warning, "failed_launch", program.signature.line,
                                refusal.message, loses_work},
                               program.file,
                               program.signature.name};
  runtime.reporter().note(located);
  if (loses_work && silently) runtime.reporter().expect_to_be_asked(refusal.error, located);
  throw Failure{refusal.error};
}

/// A real GPU refuses any PTX that is newer than itself. Heddle runs it, and keeps quiet within a
/// generation, since the oldest target of CUDA 13 is 7.5 and the default GPU is a 7.0.
void check_target(Runtime& runtime, const Program& program) {
  const uint64_t capability = runtime.config()[kComputeCapability];
  if (program.target / 10 <= capability / 10) return;
  runtime.reporter().warn(
      "newer_target",
      fmt::format("{} is PTX for sm_{}, newer than this GPU's sm_{} ({}), which would not run it",
                  program.file, program.target, capability, kComputeCapability.key()));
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

/// Returns whether the launch is cooperative.
bool apply_attributes(Runtime& runtime, const LaunchConfig& shape, Launch& launch) {
  bool cooperative = false;
  for (const auto& [id, value] : std::span(shape.attributes, shape.attribute_count)) {
    if (id == LaunchAttribute::cooperative) cooperative = value[0] != 0;
    if (id == LaunchAttribute::carve_out && value[0] <= 100) launch.carve_out = value[0];
    if (id == LaunchAttribute::cluster_dimension && Dim3{value[0], value[1], value[2]}.volume() > 1)
      refuse(runtime, "cudaLaunchKernelEx with clusters");
  }
  return cooperative;
}

void launch(Runtime& runtime, const void* host_function, const LaunchConfig& shape,
            void** arguments, bool silently) {
  if (!runtime.code().has_kernel(host_function)) {
    runtime.reporter().note({{Finding::Severity::warning, "failed_launch", 0,
                              "cannot launch a function that is no kernel", true}});
  }
  const Function function(runtime, host_function);
  Launch request = function.launch_of(shape.block, shape.dynamic_shared_bytes);
  request.grid = shape.grid;
  const bool cooperative = apply_attributes(runtime, shape, request);
  const Signature& signature = function.program->signature;
  request.parameters.resize(signature.parameter_bytes);
  require(arguments != nullptr || signature.parameters.empty());
  for (const KernelParameter& parameter : signature.parameters) {
    std::memcpy(request.parameters.data() + parameter.offset, *arguments++, parameter.bytes);
  }
  if (const auto refusal = check(runtime, function, request, shape.stream, cooperative))
    fail(runtime, function, request, *refusal, silently);
  check_target(runtime, *function.program);
  if (cooperative) provide_workspace(runtime, request);
  runtime.launch(function.kernel, std::move(request));
}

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
  is_silent = true;
  return Error::success;
}

CUDA_API Error cudaLaunchKernelExC(const LaunchConfig* shape, const void* function,
                                   void** arguments) {
  const bool silently = std::exchange(is_silent, false);
  return call(silently ? Reach::host : Reach::device, [&](Runtime& runtime) {
    // After a fault nothing runs, and a launch that returns nothing does not tell the program so.
    require(runtime.resources().fault == Error::success, runtime.resources().fault);
    require(shape != nullptr);
    launch(runtime, function, *shape, arguments, silently);
  });
}

CUDA_API Error cudaLaunchKernel(const void* function, Dim3 grid, Dim3 block, void** arguments,
                                size_t shared, Stream stream) {
  const LaunchConfig shape{grid, block, shared, stream};
  return cudaLaunchKernelExC(&shape, function, arguments);
}

CUDA_API Error __cudaLaunchKernel(const void* function, Dim3 grid, Dim3 block, void** arguments,
                                  size_t shared, Stream stream) {
  return cudaLaunchKernel(function, grid, block, arguments, shared, stream);
}

CUDA_API Error cudaLaunchCooperativeKernel(const void* function, Dim3 grid, Dim3 block,
                                           void** arguments, size_t shared, Stream stream) {
  const LaunchAttribute cooperative{LaunchAttribute::cooperative, {1}};
  const LaunchConfig shape{grid, block, shared, stream, &cooperative, 1};
  return cudaLaunchKernelExC(&shape, function, arguments);
}

}  // namespace heddle::cudart
