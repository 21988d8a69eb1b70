// The types of the CUDA runtime's binary interface, which are the same in versions 12 and 13.
// A dim3 is a Dim3, and a stream or an event is an opaque number.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "arch/program/types.hpp"

#define CUDA_API extern "C" [[gnu::visibility("default")]]

namespace heddle::cudart {

/// The values of cudaError_t that Heddle gives.
enum class Error : int {
  success = 0,
  invalid_value = 1,
  memory_allocation = 2,
  unloading = 4,
  invalid_configuration = 9,
  invalid_pitch_value = 12,
  invalid_symbol = 13,
  invalid_channel_descriptor = 20,
  invalid_memcpy_direction = 21,
  invalid_filter_setting = 26,
  missing_configuration = 52,
  invalid_device_function = 98,
  invalid_device = 101,
  invalid_kernel_image = 200,
  no_kernel_image_for_device = 209,
  unsupported_limit = 215,
  invalid_ptx = 218,
  invalid_resource_handle = 400,
  illegal_state = 401,
  not_found = 500,
  not_ready = 600,
  illegal_address = 700,
  launch_out_of_resources = 701,
  launch_timeout = 702,
  assertion = 710,
  host_memory_already_registered = 712,
  host_memory_not_registered = 713,
  hardware_stack_error = 714,
  illegal_instruction = 715,
  misaligned_address = 716,
  launch_failure = 719,
  cooperative_launch_too_large = 720,
  not_permitted = 800,
  not_supported = 801,
  capture_unsupported = 900,
  capture_invalidated = 901,
  capture_merge = 902,
  capture_unmatched = 903,
  capture_unjoined = 904,
  capture_isolation = 905,
  capture_implicit = 906,
  captured_event = 907,
  capture_wrong_thread = 908,
  graph_update_failure = 910,
  invalid_cluster_size = 912,
  unknown = 999,
};

/// As the flags of an access to a pool or a mapping.
inline constexpr int kReadAndWrite = 3;
/// As the device of a pointer that has none.
inline constexpr int kNoDevice = -2;

enum class Stream : uintptr_t {};
inline constexpr Stream kLegacyStream{1};
inline constexpr Stream kPerThreadStream{2};
/// Heddle's own name for the default stream, in a call that waits for it.
inline constexpr Stream kAwaitedStream{3};
enum class Event : uintptr_t {};
enum class PoolId : uintptr_t {};
enum class GraphId : uintptr_t {};
enum class NodeId : uintptr_t {};
enum class ExecutableId : uintptr_t {};
enum class UserObjectId : uintptr_t {};
enum class CaptureMode : int { global, thread_local_only, relaxed };

enum class Limit : int { stack, printf_buffer, heap };
enum class CachePreference : int { none, shared, l1, equal };

enum class CopyKind : int {
  host_to_host,
  host_to_device,
  device_to_host,
  device_to_device,
  inferred
};

struct PitchedPointer {
  void* pointer;
  size_t pitch;
  size_t width;
  size_t height;
};

/// The first coordinate of an extent or a position counts bytes.
struct Extent {
  size_t width;
  size_t height;
  size_t depth;
};

struct Position {
  size_t x;
  size_t y;
  size_t z;
};

struct CopySide {
  void* array;
  Position position;
  PitchedPointer memory;
};

struct Copy3D {
  CopySide from;
  CopySide to;
  Extent extent;
  CopyKind kind;
};

struct PeerCopy3D {
  CopySide from;
  int from_device;
  CopySide to;
  int to_device;
  Extent extent;
};

struct PointerAttributes {
  enum Type : int { unregistered, host, device, managed };

  Type type;
  int device_number;
  void* device_pointer;
  void* host_pointer;
};

struct FunctionAttributes {
  size_t shared_bytes;
  size_t constant_bytes;
  size_t local_bytes;
  int max_threads_per_block;
  int registers;
  int ptx_target;
  int binary_target;
  int cache_mode_ca;
  int max_dynamic_shared_bytes;
  int preferred_carveout;
  int needs_cluster;
  Dim3 required_cluster;  ///< Zeros if there is none.
  int cluster_policy;
  int allows_large_clusters;
};

struct LaunchAttribute {
  enum Id : int {
    cooperative = 2,
    cluster_dimension = 4,
    programmatic_event = 7,
    priority = 8,
    completion_event = 12,
    carve_out = 14,
  };

  Id id;
  alignas(8) std::array<unsigned, 16> value;
};

struct LaunchConfig {
  Dim3 grid;
  Dim3 block;
  size_t dynamic_shared_bytes = 0;
  Stream stream{};
  const LaunchAttribute* attributes = nullptr;
  unsigned attribute_count = 0;
};

struct KernelNodeParameters {
  const void* function;
  Dim3 grid;
  Dim3 block;
  unsigned dynamic_shared_bytes;
  void** arguments;
  void** extra;
};

struct MemsetParameters {
  void* pointer;
  size_t pitch;
  unsigned value;
  unsigned element_bytes;
  size_t width;  ///< In elements.
  size_t height;
};

struct HostFunction {
  void (*function)(void*);
  void* data;
};

struct MemoryLocation {
  enum Type : int { device = 1 };

  Type type;
  int number;

  bool is_the_gpu() const { return type == device && number == 0; }
};

struct PoolProperties {
  static constexpr int kPinned = 1;  ///< The usual type of allocation.

  int allocation_type;
  int handle_types;
  MemoryLocation location;
  void* security;
  size_t max_bytes;
  std::array<std::byte, 56> rest;
};

struct AllocationParameters {
  PoolProperties pool;
  const void* access;
  size_t access_count;
  size_t bytes;
  void* pointer;
};

enum class NodeType : int {
  kernel,
  copy,
  memset,
  host,
  child,
  empty,
  event_wait,
  event_record,
  allocation = 10,
  release,
  conditional = 13,
};

enum class ConditionType : int { if_else, while_loop, switch_case };

struct ConditionalParameters {
  Address handle;
  ConditionType type;
  unsigned body_count;
  GraphId* bodies;
};

/// Of a node of any type.
struct NodeParameters {
  struct Copy {
    std::array<int, 4> flags;
    Copy3D request;
  };

  NodeType type;
  std::array<int, 3> reserved;
  union {
    KernelNodeParameters kernel;
    Copy copy;
    MemsetParameters memset;
    HostFunction host;
    GraphId child;
    Event event;
    AllocationParameters allocation;
    void* released;
    ConditionalParameters conditional;
  };
};

/// It can only let a kernel start early, which none does here.
enum class EdgeData : uint64_t {};

struct UpdateOutcome {
  enum Result : int { success, topology_changed = 2, type_changed };

  Result result = success;
  NodeId node{};
  NodeId from{};
};

struct InstantiationParameters {
  uint64_t flags;
  Stream upload_stream;
  NodeId failed_node;
  int result;
};

struct ChannelFormat {
  std::array<int, 4> bits;
  int kind;
};

}  // namespace heddle::cudart
