// Launches.
#include <bit>
#include <span>
#include <utility>

#include "apps/cudart/launches.hpp"
#include "apps/cudart/runtime.hpp"

namespace heddle::cudart {

CUDA_API Error cudaEventRecord(Event event, Stream stream);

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

/// CUDA lets both kinds come early, once the blocks have begun or have said so, but need not.
Error record_events(const LaunchConfig& shape) {
  for (const auto& [id, value] : std::span(shape.attributes, shape.attribute_count)) {
    if (id != LaunchAttribute::programmatic_event && id != LaunchAttribute::completion_event)
      continue;
    const auto event = std::bit_cast<Event>(std::array{value[0], value[1]});
    if (const Error error = cudaEventRecord(event, shape.stream); error != Error::success)
      return error;
  }
  return Error::success;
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
  const Error error = call(silently ? Reach::host : Reach::device, [&](Runtime& runtime) {
    // After a fault nothing runs, and a launch that returns nothing does not tell the program so.
    require(runtime.resources().fault == Error::success, runtime.resources().fault);
    require(shape != nullptr);
    submit_kernel(runtime, shape->stream,
                  make_kernel_work(runtime, function, *shape, arguments, silently), silently);
  });
  return error == Error::success ? record_events(*shape) : error;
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
