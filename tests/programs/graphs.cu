// Graphs, stream capture and memory pools, against what CUDA's headers and guide say of them.
#include <cooperative_groups.h>

#include <algorithm>
#include <bitset>
#include <cstdint>
#include <cstring>
#include <random>
#include <thread>

#include "check.cuh"

// CUDA 13 has an argument for the data of edges.
#if CUDART_VERSION >= 13000
#define NO_EDGES nullptr,
#else
#define NO_EDGES
#endif

__device__ int symbol[2];

/// Appends a decimal digit, so that a number shows which kernels ran, and in what order.
__global__ void append(int* number, int digit) { *number = *number * 10 + digit; }
__global__ void append_if_cooperative(int* number, int digit) {
  if (cooperative_groups::this_grid().is_valid()) *number = *number * 10 + digit;
}
__global__ void crash() { __trap(); }

namespace {

constexpr auto kGlobal = cudaStreamCaptureModeGlobal;

cudaStream_t new_stream(unsigned flags = cudaStreamDefault) {
  cudaStream_t stream;
  OK(cudaStreamCreateWithFlags(&stream, flags));
  return stream;
}

cudaEvent_t new_event() {
  cudaEvent_t event;
  OK(cudaEventCreate(&event));
  return event;
}

cudaGraph_t new_graph() {
  cudaGraph_t graph;
  OK(cudaGraphCreate(&graph, 0));
  return graph;
}

cudaGraphExec_t instantiate(cudaGraph_t graph, unsigned flags = 0) {
  cudaGraphExec_t executable = nullptr;
  OK(cudaGraphInstantiate(&executable, graph, flags));
  return executable;
}

struct Number {
  /// What one launch makes of zero.
  int after(cudaGraphExec_t executable) const {
    OK(cudaMemset(place, 0, 4));
    OK(cudaGraphLaunch(executable, nullptr));
    return value();
  }
  int value() const { return download(place, 1)[0]; }

  cudaKernelNodeParams appending(int next) {
    digit = next;
    return {reinterpret_cast<void*>(append), {}, {}, 0, arguments, nullptr};
  }
  cudaGraphNode_t add(cudaGraph_t graph, int next, std::vector<cudaGraphNode_t> after = {}) {
    const cudaKernelNodeParams parameters = appending(next);
    cudaGraphNode_t node = nullptr;
    OK(cudaGraphAddKernelNode(&node, graph, after.data(), after.size(), &parameters));
    return node;
  }

  int* place = upload(std::vector{0});
  int digit = 0;
  void* arguments[2] = {&place, &digit};
};

void captured_work_waits_for_its_launch() {
  Number number;
  const cudaStream_t stream = new_stream(cudaStreamNonBlocking);
  int copy = 0;
  cudaGraph_t graph;
  cudaStreamCaptureStatus status;
  OK(cudaStreamBeginCapture(stream, kGlobal));
  append<<<1, 1, 0, stream>>>(number.place, 7);
  OK(cudaMemcpyAsync(&copy, number.place, 4, cudaMemcpyDeviceToHost, stream));
  OK(cudaLaunchHostFunc(stream, [](void* value) { *static_cast<int*>(value) *= -1; }, &copy));
  OK(cudaStreamIsCapturing(stream, &status));
  CHECK(status == cudaStreamCaptureStatusActive && number.value() == 0);
  OK(cudaStreamEndCapture(stream, &graph));
  const cudaGraphExec_t executable = instantiate(graph);
  OK(cudaGraphDestroy(graph));
  CHECK(copy == 0);
  for (int i = 0; i < 3; ++i) OK(cudaGraphLaunch(executable, stream));
  OK(cudaStreamSynchronize(stream));
  CHECK(copy == -777);
  OK(cudaGraphExecDestroy(executable));
  CHECK(cudaGraphLaunch(executable, stream) == cudaErrorInvalidValue);
}

void edges_order_the_nodes() {
  Number number;
  const cudaGraph_t graph = new_graph();
  const cudaGraphNode_t one = number.add(graph, 1);
  const cudaGraphNode_t two = number.add(graph, 2, {one});
  const cudaGraphNode_t three = number.add(graph, 3);
  OK(cudaGraphAddDependencies(graph, &three, &one, NO_EDGES 1));
  CHECK(number.after(instantiate(graph)) == 312);
  CHECK(cudaGraphAddDependencies(graph, &three, &one, NO_EDGES 1) == cudaErrorInvalidValue);

  cudaGraphNode_t from[3];
  cudaGraphNode_t to[3];
  size_t count = 3;
  OK(cudaGraphGetEdges(graph, from, to, NO_EDGES & count));
  CHECK(count == 2 && from[0] == three && to[0] == one && from[1] == one && to[2] == nullptr);
  OK(cudaGraphGetRootNodes(graph, from, &count));
  CHECK(count == 1 && from[0] == three);
  OK(cudaGraphNodeGetDependentNodes(one, to, NO_EDGES & count));
  CHECK(count == 1 && to[0] == two);

  cudaGraphExec_t cyclic;
  OK(cudaGraphAddDependencies(graph, &two, &three, NO_EDGES 1));
  CHECK(cudaGraphInstantiate(&cyclic, graph, 0) == cudaErrorInvalidValue);
  OK(cudaGraphRemoveDependencies(graph, &three, &one, NO_EDGES 1));
  CHECK(number.after(instantiate(graph)) == 123);
  OK(cudaGraphDestroyNode(one));
  CHECK(number.after(instantiate(graph)) == 23);
}

void a_child_and_a_clone_are_copies() {
  Number number;
  const cudaGraph_t inner = new_graph();
  number.add(inner, 5, {number.add(inner, 4)});
  const cudaGraph_t outer = new_graph();
  const cudaGraphNode_t first = number.add(outer, 1);
  cudaGraphNode_t child;
  OK(cudaGraphAddChildGraphNode(&child, outer, &first, 1, inner));
  number.add(outer, 2, {child});
  number.add(inner, 9);

  cudaGraph_t clone;
  cudaGraphNode_t twin;
  OK(cudaGraphClone(&clone, outer));
  OK(cudaGraphNodeFindInClone(&twin, first, clone));
  cudaKernelNodeParams parameters;
  OK(cudaGraphKernelNodeGetParams(twin, &parameters));
  CHECK(*static_cast<int*>(parameters.kernelParams[1]) == 1);
  parameters = number.appending(8);
  OK(cudaGraphKernelNodeSetParams(twin, &parameters));
  CHECK(number.after(instantiate(outer)) == 1452 && number.after(instantiate(clone)) == 8452);
}

void copies_and_memsets_are_nodes() {
  uint16_t* rows = upload(std::vector<uint16_t>(8));
  int back[2] = {};
  const cudaGraph_t graph = new_graph();
  const cudaMemsetParams fill{rows, 8, 0x1234, 2, 3, 2};
  cudaGraphNode_t nodes[3];
  OK(cudaGraphAddMemsetNode(nodes, graph, nullptr, 0, &fill));
  OK(cudaGraphAddMemcpyNodeToSymbol(nodes + 1, graph, nodes, 1, symbol, rows + 4, 8, 0,
                                    cudaMemcpyDefault));
  OK(cudaGraphAddMemcpyNodeFromSymbol(nodes + 2, graph, nodes + 1, 1, back, symbol, 8, 0,
                                      cudaMemcpyDefault));
  OK(cudaGraphLaunch(instantiate(graph), nullptr));
  OK(cudaDeviceSynchronize());
  CHECK(back[0] == 0x12341234 && back[1] == 0x1234);
  cudaMemsetParams seen;
  OK(cudaGraphMemsetNodeGetParams(nodes[0], &seen));
  CHECK(seen.width == 3 && seen.elementSize == 2 && seen.pitch == 8);
  CHECK(cudaGraphMemsetNodeGetParams(nodes[1], &seen) == cudaErrorInvalidValue);
}

void an_executable_can_be_updated() {
  Number number;
  const cudaGraph_t graph = new_graph();
  const cudaGraphNode_t first = number.add(graph, 1);
  number.add(graph, 2, {first});
  const cudaGraphExec_t executable = instantiate(graph);
  const cudaKernelNodeParams six = number.appending(6);
  OK(cudaGraphExecKernelNodeSetParams(executable, first, &six));
  CHECK(number.after(executable) == 62 && number.after(instantiate(graph)) == 12);

  // The same shape, made in the other order.
  const cudaGraph_t other = new_graph();
  const cudaGraphNode_t later = number.add(other, 4);
  const cudaGraphNode_t earlier = number.add(other, 3);
  cudaGraphExecUpdateResultInfo outcome;
  CHECK(cudaGraphExecUpdate(executable, other, &outcome) == cudaErrorGraphExecUpdateFailure);
  CHECK(outcome.result == cudaGraphExecUpdateErrorTopologyChanged &&
        number.after(executable) == 62);
  OK(cudaGraphAddDependencies(other, &earlier, &later, NO_EDGES 1));
  OK(cudaGraphExecUpdate(executable, other, &outcome));
  CHECK(number.after(executable) == 34);
  OK(cudaGraphNodeSetEnabled(executable, first, 0));
  CHECK(number.after(executable) == 4);
}

void a_captured_kernel_stays_cooperative() {
  Number number;
  const cudaStream_t stream = new_stream();
  cudaGraph_t graph;
  cudaGraphNode_t node;
  size_t count = 1;
  cudaKernelNodeParams parameters = number.appending(3);
  parameters.func = reinterpret_cast<void*>(append_if_cooperative);
  OK(cudaStreamBeginCapture(stream, kGlobal));
  OK(cudaLaunchCooperativeKernel(parameters.func, 1, 1, number.arguments, 0, stream));
  OK(cudaStreamEndCapture(stream, &graph));
  OK(cudaGraphGetNodes(graph, &node, &count));
  number.digit = 4;
  OK(cudaGraphKernelNodeSetParams(node, &parameters));
  CHECK(number.after(instantiate(graph)) == 4);
}

void events_in_a_graph_measure_it() {
  Number number;
  const cudaStream_t stream = new_stream();
  const cudaEvent_t start = new_event();
  const cudaEvent_t end = new_event();
  const auto work = [&](unsigned flags) {
    OK(cudaEventRecordWithFlags(start, stream, flags));
    OK(cudaMemsetAsync(number.place, 0, 4, stream));
    OK(cudaEventRecordWithFlags(end, stream, flags));
  };
  float direct = 0;
  float graphed = 0;
  cudaGraph_t graph;
  OK(cudaStreamBeginCapture(stream, kGlobal));
  work(cudaEventRecordExternal);
  OK(cudaStreamEndCapture(stream, &graph));
  OK(cudaGraphLaunch(instantiate(graph), stream));
  OK(cudaEventElapsedTime(&graphed, start, end));
  work(0);
  OK(cudaEventElapsedTime(&direct, start, end));
  CHECK(direct > 0 && graphed > 0.99 * direct && graphed < 1.01 * direct);
}

/// Makes the call during a capture, which must be spoilt if the call fails.
template <class Call>
cudaError_t during_capture(const Call& call, cudaStreamCaptureMode mode = kGlobal) {
  const cudaStream_t stream = new_stream();
  cudaGraph_t graph = new_graph();
  OK(cudaStreamBeginCapture(stream, mode));
  const cudaError_t error = call(stream);
  const cudaError_t ending = cudaStreamEndCapture(stream, &graph);
  CHECK(ending == (error == cudaSuccess ? cudaSuccess : cudaErrorStreamCaptureInvalidated));
  CHECK((graph == nullptr) == (error != cudaSuccess));
  OK(cudaStreamSynchronize(stream));
  return error;
}

void a_capture_forbids_what_would_wait_for_it() {
  void* memory = upload(std::vector{0});
  const cudaEvent_t event = new_event();
  const auto allocate = [&](cudaStream_t /*stream*/) { return cudaMalloc(&memory, 4); };
  CHECK(during_capture(cudaStreamSynchronize) == cudaErrorStreamCaptureUnsupported);
  CHECK(during_capture([](cudaStream_t) { return cudaDeviceSynchronize(); }) ==
        cudaErrorStreamCaptureUnsupported);
  CHECK(during_capture(allocate) == cudaErrorStreamCaptureUnsupported);
  OK(during_capture(allocate, cudaStreamCaptureModeRelaxed));
  const auto in_another_thread = [&](cudaStream_t stream) {
    cudaError_t error;
    std::thread([&] { error = allocate(stream); }).join();
    return error;
  };
  CHECK(during_capture(in_another_thread) == cudaErrorStreamCaptureUnsupported);
  OK(during_capture(in_another_thread, cudaStreamCaptureModeThreadLocal));
  CHECK(during_capture([&](cudaStream_t) {
          return cudaMemsetAsync(memory, 0, 4, cudaStreamLegacy);
        }) == cudaErrorStreamCaptureImplicit);
  CHECK(during_capture([&](cudaStream_t stream) {
          OK(cudaEventRecord(event, stream));
          return cudaEventQuery(event);
        }) == cudaErrorCapturedEvent);
  OK(cudaEventRecord(event));
  CHECK(during_capture([&](cudaStream_t stream) { return cudaStreamWaitEvent(stream, event); }) ==
        cudaErrorStreamCaptureIsolation);
  CHECK(cudaStreamBeginCapture(cudaStreamLegacy, kGlobal) == cudaErrorStreamCaptureUnsupported);
  CHECK(std::strcmp(cudaGetErrorName(cudaGetLastError()), "cudaErrorStreamCaptureUnsupported") ==
        0);
}

void a_fork_must_be_joined() {
  Number number;
  const cudaStream_t side = new_stream();
  const cudaEvent_t fork = new_event();
  cudaGraph_t graph;
  OK(cudaStreamBeginCapture(cudaStreamPerThread, kGlobal));
  OK(cudaEventRecord(fork, cudaStreamPerThread));
  OK(cudaStreamWaitEvent(side, fork));
  append<<<1, 1, 0, side>>>(number.place, 1);
  CHECK(cudaStreamEndCapture(cudaStreamPerThread, &graph) == cudaErrorStreamCaptureUnjoined);
  CHECK(number.value() == 0);
}

void a_captured_fill_keeps_its_planes() {
  char* const bytes = upload(std::vector<char>(4 * 2 * 3));
  cudaGraph_t graph;
  OK(cudaStreamBeginCapture(cudaStreamPerThread, kGlobal));
  OK(cudaMemset3DAsync({bytes, 4, 4, 2}, 1, {4, 2, 3}, cudaStreamPerThread));
  OK(cudaStreamEndCapture(cudaStreamPerThread, &graph));
  cudaGraphNode_t node;
  size_t count = 1;
  cudaMemsetParams fill;
  OK(cudaGraphGetNodes(graph, &node, &count));
  OK(cudaGraphMemsetNodeGetParams(node, &fill));
  fill.value = 2;
  OK(cudaGraphMemsetNodeSetParams(node, &fill));
  OK(cudaGraphLaunch(instantiate(graph), nullptr));
  CHECK(download(bytes, 24) == std::vector<char>(24, 2));
}

void the_default_stream_is_captured_only_if_it_is_the_threads_own() {
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  Number number;
  cudaGraph_t graph;
  OK(cudaStreamBeginCapture(nullptr, kGlobal));
  append<<<1, 1>>>(number.place, 5);
  OK(cudaStreamEndCapture(cudaStreamPerThread, &graph));
  CHECK(number.value() == 0 && number.after(instantiate(graph)) == 5);
#else
  CHECK(cudaStreamBeginCapture(nullptr, kGlobal) == cudaErrorStreamCaptureUnsupported);
#endif
}

/// Random work, records and waits in four streams. The model keeps, for each stream and event, the
/// set of work that it comes after.
class RandomCapture {
 public:
  explicit RandomCapture(unsigned seed) {
    std::mt19937 random(seed);
    OK(cudaStreamBeginCapture(streams_[0], kGlobal));
    for (int other = 1; other < kStreams; ++other) {
      record(other, 0);
      wait(other, other);
    }
    record(0, 0);
    while (nodes_.size() < kWork) {
      const unsigned stream = random() % kStreams;
      const unsigned event = random() % kStreams;
      const unsigned kind = random() % 3;
      kind == 0 ? add(stream) : kind == 1 ? record(event, stream) : wait(stream, event);
    }
    for (int other = 1; other < kStreams; ++other) {
      record(0, other);
      wait(0, 0);
    }
    OK(cudaStreamEndCapture(streams_[0], &graph_));
  }

  void check() {
    std::vector<Set> found(kWork);
    for (size_t work = 0; work < kWork; ++work) {
      cudaGraphNode_t before[kWork];
      size_t count = kWork;
      OK(cudaGraphNodeGetDependencies(nodes_[work], before, NO_EDGES & count));
      for (size_t i = 0; i < count; ++i) {
        const size_t other = std::find(nodes_.begin(), nodes_.end(), before[i]) - nodes_.begin();
        found[work] |= Set(found.at(other)).set(other);
      }
    }
    CHECK(found == expected_ && done_.none());
    OK(cudaGraphLaunch(instantiate(graph_), streams_[1]));
    OK(cudaStreamSynchronize(streams_[1]));
    CHECK(done_.all());
  }

 private:
  static constexpr int kStreams = 4;
  static constexpr size_t kWork = 24;
  using Set = std::bitset<kWork>;

  struct Task {
    RandomCapture* owner;
    size_t number;
  };

  static void run(void* data) {
    const auto [owner, number] = *static_cast<Task*>(data);
    CHECK((owner->expected_[number] & ~owner->done_).none() && !owner->done_[number]);
    owner->done_.set(number);
  }

  void add(int stream) {
    const size_t number = nodes_.size();
    tasks_[number] = {this, number};
    OK(cudaLaunchHostFunc(streams_[stream], run, &tasks_[number]));
    cudaStreamCaptureStatus status;
    const cudaGraphNode_t* last = nullptr;
    size_t count = 0;
    OK(cudaStreamGetCaptureInfo(streams_[stream], &status, nullptr, nullptr, &last,
                                NO_EDGES & count));
    CHECK(count == 1);
    nodes_.push_back(*last);
    expected_.push_back(after_stream_[stream]);
    after_stream_[stream].set(number);
  }
  void record(int event, int stream) {
    OK(cudaEventRecord(events_[event], streams_[stream]));
    after_event_[event] = after_stream_[stream];
  }
  void wait(int stream, int event) {
    OK(cudaStreamWaitEvent(streams_[stream], events_[event]));
    after_stream_[stream] |= after_event_[event];
  }

  cudaStream_t streams_[kStreams] = {new_stream(), new_stream(), new_stream(), new_stream()};
  cudaEvent_t events_[kStreams] = {new_event(), new_event(), new_event(), new_event()};
  Set after_stream_[kStreams];
  Set after_event_[kStreams];
  Task tasks_[kWork];
  std::vector<cudaGraphNode_t> nodes_;
  std::vector<Set> expected_;
  Set done_;
  cudaGraph_t graph_ = nullptr;
};

uint64_t graph_memory(cudaGraphMemAttributeType attribute) {
  uint64_t bytes = 1;
  OK(cudaDeviceGetGraphMemAttribute(0, attribute, &bytes));
  return bytes;
}

void a_graph_allocates_when_it_runs() {
  const cudaStream_t stream = new_stream();
  int* scratch;
  int* kept;
  cudaGraph_t graph;
  OK(cudaStreamBeginCapture(stream, kGlobal));
  OK(cudaMallocAsync(&scratch, 400, stream));
  OK(cudaMallocAsync(&kept, 4, stream));
  OK(cudaMemsetAsync(scratch, 0, 4, stream));
  append<<<1, 1, 0, stream>>>(scratch, 6);
  OK(cudaMemcpyAsync(kept, scratch, 4, cudaMemcpyDeviceToDevice, stream));
  OK(cudaFreeAsync(scratch, stream));
  OK(cudaStreamEndCapture(stream, &graph));
  CHECK(graph_memory(cudaGraphMemAttrUsedMemCurrent) == 0);

  cudaGraphExec_t executable = instantiate(graph);
  OK(cudaGraphLaunch(executable, stream));
  OK(cudaStreamSynchronize(stream));
  CHECK(download(kept, 1)[0] == 6 && graph_memory(cudaGraphMemAttrUsedMemHigh) >= 404);
  CHECK(cudaGraphLaunch(executable, stream) == cudaErrorInvalidValue);
  OK(cudaFree(kept));
  OK(cudaGraphExecDestroy(executable));
  executable = instantiate(graph, cudaGraphInstantiateFlagAutoFreeOnLaunch);
  for (int i = 0; i < 2; ++i) OK(cudaGraphLaunch(executable, stream));
  OK(cudaFreeAsync(kept, stream));
  CHECK(graph_memory(cudaGraphMemAttrUsedMemCurrent) == 0);
}

void a_pool_counts_what_it_gives() {
  cudaMemPoolProps properties{cudaMemAllocationTypePinned, {}, {cudaMemLocationTypeDevice, 0}};
  cudaMemPool_t pool;
  const auto figure = [&](cudaMemPoolAttr attribute) {
    uint64_t value = 1;
    OK(cudaMemPoolGetAttribute(pool, attribute, &value));
    return value;
  };
  void* first;
  void* second;
  uint64_t value = 1 << 20;
  OK(cudaMemPoolCreate(&pool, &properties));
  OK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &value));
  OK(cudaMallocFromPoolAsync(&first, 512, pool, nullptr));
  OK(cudaDeviceSetMemPool(0, pool));
  OK(cudaMallocAsync(&second, 1024, nullptr));
  OK(cudaFreeAsync(first, nullptr));
  CHECK(figure(cudaMemPoolAttrUsedMemCurrent) == 1024 &&
        figure(cudaMemPoolAttrUsedMemHigh) == 1536);
  CHECK(figure(cudaMemPoolAttrReleaseThreshold) == 1 << 20);
  CHECK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &value) == cudaErrorInvalidValue);
  OK(cudaMemPoolDestroy(pool));
  OK(cudaFreeAsync(second, nullptr));
  OK(cudaDeviceGetMemPool(&pool, 0));
  CHECK(cudaMemPoolDestroy(pool) == cudaErrorInvalidValue);
  CHECK(cudaMallocManaged(&first, 0) == cudaErrorInvalidValue);
}

void a_user_object_lives_as_long_as_its_last_holder() {
  int destroyed = 0;
  cudaUserObject_t object;
  OK(cudaUserObjectCreate(
      &object, &destroyed, [](void* count) { ++*static_cast<int*>(count); }, 1,
      cudaUserObjectNoDestructorSync));
  const cudaGraph_t graph = new_graph();
  OK(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
  const cudaGraphExec_t executable = instantiate(graph);
  OK(cudaGraphDestroy(graph));
  CHECK(destroyed == 0);
  OK(cudaGraphExecDestroy(executable));
  CHECK(destroyed == 1);
}

/// Launches a graph in which a node fails. The one after it says if it runs.
int fail_in_a_graph(bool by_trap) {
  const cudaStream_t stream = new_stream();
  int* freed = upload(std::vector{0});
  const Number number;
  cudaGraph_t graph;
  OK(cudaStreamBeginCapture(stream, kGlobal));
  append<<<1, 1, 0, stream>>>(number.place, 1);
  if (by_trap) crash<<<1, 1, 0, stream>>>();
  OK(cudaMemsetAsync(freed, 0, 4, stream));
  OK(cudaLaunchHostFunc(stream, [](void* /*data*/) { std::puts("went on"); }, nullptr));
  OK(cudaStreamEndCapture(stream, &graph));
  if (!by_trap) OK(cudaFree(freed));
  CHECK(cudaGraphLaunch(instantiate(graph), stream) ==
        (by_trap ? cudaSuccess : cudaErrorInvalidValue));
  return failures;
}

/// The second launch is lost, since the legacy stream would wait for the capture.
int launch_beside_a_capture() {
  const Number number;
  append<<<1, 1>>>(number.place, 1);
  OK(cudaStreamBeginCapture(new_stream(), kGlobal));
  append<<<1, 1>>>(number.place, 2);
  return failures;
}

}  // namespace

int main(int count, char** arguments) {
  if (count > 1 && std::strcmp(arguments[1], "beside") == 0) return launch_beside_a_capture();
  if (count > 1) return fail_in_a_graph(std::strcmp(arguments[1], "trap") == 0);
  captured_work_waits_for_its_launch();
  edges_order_the_nodes();
  a_child_and_a_clone_are_copies();
  copies_and_memsets_are_nodes();
  an_executable_can_be_updated();
  a_captured_kernel_stays_cooperative();
  events_in_a_graph_measure_it();
  a_capture_forbids_what_would_wait_for_it();
  a_fork_must_be_joined();
  a_captured_fill_keeps_its_planes();
  the_default_stream_is_captured_only_if_it_is_the_threads_own();
  for (unsigned seed = 0; seed < 100; ++seed) RandomCapture(seed).check();
  a_graph_allocates_when_it_runs();
  a_pool_counts_what_it_gives();
  a_user_object_lives_as_long_as_its_last_holder();
  return verdict();
}
