// The nodes of graphs that the driver describes in its own way: kernels and copies.
#include <optional>

#include "apps/cudart/driver/call.hpp"
#include "apps/cudart/driver/contexts.hpp"
#include "apps/cudart/driver/copy.hpp"
#include "apps/cudart/driver/launch.hpp"
#include "apps/cudart/driver/runtime_calls.hpp"

namespace heddle::cudart::driver {
namespace {

/// Since CUDA 12. `kernel` counts if there is no function.
struct KernelNode {
  KernelNodeParameters common;
  const void* kernel;
  uintptr_t context;
};

struct CopyNode {
  std::array<int, 4> flags;
  DriverCopy copy;
};

/// A node as the runtime describes it.
class Description {
 public:
  explicit Description(const KernelNodeParameters* given) { describe_kernel(given, nullptr); }
  explicit Description(const KernelNode* given) { describe_kernel(given); }
  explicit Description(const DriverCopy* given) { describe_copy(given); }
  /// Of any type. The rest are laid out alike, and the runtime may write results into them.
  explicit Description(NodeParameters* given) {
    require(given != nullptr);
    const void* body = &given->kernel;
    if (given->type == NodeType::kernel) {
      describe_kernel(static_cast<const KernelNode*>(body));
    } else if (given->type == NodeType::copy) {
      describe_copy(&static_cast<const CopyNode*>(body)->copy);
    } else {
      alike_ = given;
    }
  }

  NodeParameters* get() { return alike_ != nullptr ? alike_ : &translated_; }

 private:
  void describe_kernel(const KernelNode* given) {
    require(given != nullptr);
    describe_kernel(&given->common, given->kernel);
  }

  void describe_kernel(const KernelNodeParameters* given, const void* otherwise) {
    require(given != nullptr);
    const void* function = given->function != nullptr ? given->function : otherwise;
    arguments_.emplace(function, given->arguments, given->extra);
    translated_.type = NodeType::kernel;
    translated_.kernel = {
        function, given->grid, given->block, given->dynamic_shared_bytes, arguments_->pointers(),
        nullptr};
  }

  void describe_copy(const DriverCopy* given) {
    translated_.type = NodeType::copy;
    translated_.copy = {{}, to_runtime(given)};
  }

  NodeParameters* alike_ = nullptr;
  NodeParameters translated_{.type = NodeType::empty, .reserved = {}, .released = nullptr};
  std::optional<Arguments> arguments_;
};

Error add(NodeId* result, GraphId graph, const NodeId* after, const EdgeData* edges, size_t count,
          auto* given) {
  return drive(Need::driver, [&] {
    check(cudaGraphAddNode(result, graph, after, edges, count, Description(given).get()));
  });
}

Error set(NodeId node, auto* given) {
  return drive(Need::driver,
               [&] { check(cudaGraphNodeSetParams(node, Description(given).get())); });
}

Error set(ExecutableId id, NodeId node, auto* given) {
  return drive(Need::driver,
               [&] { check(cudaGraphExecNodeSetParams(id, node, Description(given).get())); });
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define NODE_CALLS(adder, setter, executable_setter, Given)                              \
  CUDA_API Error adder(NodeId* result, GraphId graph, const NodeId* after, size_t count, \
                       Given* given) {                                                   \
    return add(result, graph, after, nullptr, count, given);                             \
  }                                                                                      \
  CUDA_API Error setter(NodeId node, Given* given) { return set(node, given); }          \
  CUDA_API Error executable_setter(ExecutableId id, NodeId node, Given* given) {         \
    return set(id, node, given);                                                         \
  }
// NOLINTEND(bugprone-macro-parentheses)

NODE_CALLS(cuGraphAddKernelNode, cuGraphKernelNodeSetParams, cuGraphExecKernelNodeSetParams,
           const KernelNodeParameters)
NODE_CALLS(cuGraphAddKernelNode_v2, cuGraphKernelNodeSetParams_v2,
           cuGraphExecKernelNodeSetParams_v2, const KernelNode)
NODE_CALLS(cuGraphAddMemcpyNode, cuGraphMemcpyNodeSetParams, cuGraphExecMemcpyNodeSetParams,
           const DriverCopy)
NODE_CALLS(cuGraphAddNode, cuGraphNodeSetParams, cuGraphExecNodeSetParams, NodeParameters)

CUDA_API Error cuGraphConditionalHandleCreate(Address* result, GraphId graph, ContextId /*context*/,
                                              unsigned value, unsigned flags) {
  return drive(Need::context,
               [&] { check(cudaGraphConditionalHandleCreate(result, graph, value, flags)); });
}

CUDA_API Error cuGraphAddNode_v2(NodeId* result, GraphId graph, const NodeId* after,
                                 const EdgeData* edges, size_t count, NodeParameters* given) {
  return add(result, graph, after, edges, count, given);
}

CUDA_API Error cuGraphKernelNodeGetParams_v2(NodeId node, KernelNode* result) {
  return drive(Need::driver, [&] {
    KernelNodeParameters common{};
    check(cudaGraphKernelNodeGetParams(node, &common));
    put(result, KernelNode{common, common.function, 0});
  });
}

CUDA_API Error cuGraphMemcpyNodeGetParams(NodeId node, DriverCopy* result) {
  return drive(Need::driver, [&] {
    Copy3D copy{};
    check(cudaGraphMemcpyNodeGetParams(node, &copy));
    put(result, from_runtime(copy));
  });
}

/// As it was before CUDA 12.
CUDA_API Error cuGraphInstantiate_v2(ExecutableId* result, GraphId graph, NodeId* failed, char* log,
                                     size_t room) {
  return drive(Need::context, [&] {
    offer(failed, NodeId{});
    if (room != 0) offer(log, '\0');
    check(cudaGraphInstantiateWithFlags(result, graph, 0));
  });
}

}  // namespace heddle::cudart::driver
