// The driver's functions that take the same arguments as another, of the runtime or of the driver.
// They pass on whole words, of which only as many count as the function has arguments.
#include <algorithm>
#include <tuple>

#include "apps/cudart/driver/call.hpp"
#include "apps/cudart/link/jump.hpp"

namespace heddle::cudart::driver {
namespace {

using Slot = uintptr_t;
using Slots = std::array<Slot, 7>;
using Target = Error(Slot, Slot, Slot, Slot, Slot, Slot, Slot);

Error forward(Target* target, Need need, const Slots& words) {
  return drive(need, [&] { check(std::apply(target, words)); });
}

Error forward_on_stream(Target* target, size_t place, Slots words) {
  const Stream stream{words.at(place)};
  words.at(place) = static_cast<Slot>(meant(stream));
  return forward(target, need_of(stream), words);
}

/// For a function from before edges had data, which would come at `place`.
Slots without_edges(size_t place, Slots words) {
  std::shift_right(words.begin() + place, words.end(), 1);
  words.at(place) = 0;
  return words;
}

}  // namespace

#define FORWARD(name, target, how)                                              \
  extern "C" Target target;                                                     \
  CUDA_API Error name(Slot a, Slot b, Slot c, Slot d, Slot e, Slot f, Slot g) { \
    const Slots words = {a, b, c, d, e, f, g};                                  \
    return how;                                                                 \
  }
#define SAME(need, name, target) FORWARD(name, target, forward(target, Need::need, words))
#define ON_STREAM(place, name, target) \
  FORWARD(name, target, forward_on_stream(target, place, words))
#define WITHOUT_EDGES(place, name, target) \
  FORWARD(name, target, std::apply(target, without_edges(place, words)))
#define ALIAS(name, target) HEDDLE_ASM_FUNCTION(".globl", name, HEDDLE_JUMP_TO(target))

// The device and its contexts.
SAME(nothing, cuDriverGetVersion, cudaDriverGetVersion)
SAME(driver, cuDeviceGetCount, cudaGetDeviceCount)
SAME(driver, cuDeviceGetPCIBusId, cudaDeviceGetPCIBusId)
SAME(driver, cuDeviceCanAccessPeer, cudaDeviceCanAccessPeer)
SAME(context, cuCtxGetLimit, cudaDeviceGetLimit)
SAME(context, cuCtxSetLimit, cudaDeviceSetLimit)
SAME(context, cuCtxGetCacheConfig, cudaDeviceGetCacheConfig)
SAME(context, cuCtxSetCacheConfig, cudaDeviceSetCacheConfig)
SAME(context, cuCtxGetSharedMemConfig, cudaDeviceGetSharedMemConfig)
SAME(context, cuCtxSetSharedMemConfig, cudaDeviceSetSharedMemConfig)
SAME(context, cuCtxGetStreamPriorityRange, cudaDeviceGetStreamPriorityRange)
SAME(context, cuProfilerStart, cudaProfilerStart)
SAME(context, cuProfilerStop, cudaProfilerStop)
ALIAS(cuDeviceGetUuid, cuDeviceGetUuid_v2)
ALIAS(cuCtxCreate, cuCtxCreate_v2)
ALIAS(cuCtxDestroy, cuCtxDestroy_v2)
ALIAS(cuCtxPopCurrent, cuCtxPopCurrent_v2)
ALIAS(cuCtxPushCurrent, cuCtxPushCurrent_v2)
ALIAS(cuDevicePrimaryCtxRelease, cuDevicePrimaryCtxRelease_v2)
ALIAS(cuDevicePrimaryCtxReset, cuDevicePrimaryCtxReset_v2)
ALIAS(cuDevicePrimaryCtxSetFlags, cuDevicePrimaryCtxSetFlags_v2)

// Libraries, modules and kernels.
SAME(driver, cuLibraryLoadData, cudaLibraryLoadData)
SAME(driver, cuLibraryLoadFromFile, cudaLibraryLoadFromFile)
SAME(driver, cuLibraryUnload, cudaLibraryUnload)
SAME(driver, cuLibraryGetKernel, cudaLibraryGetKernel)
SAME(driver, cuLibraryGetKernelCount, cudaLibraryGetKernelCount)
SAME(driver, cuLibraryEnumerateKernels, cudaLibraryEnumerateKernels)
SAME(driver, cuLibraryGetGlobal, cudaLibraryGetGlobal)
SAME(driver, cuLibraryGetManaged, cudaLibraryGetManaged)
SAME(driver, cuKernelGetFunction, cudaGetKernel)
SAME(driver, cuFuncGetName, cudaFuncGetName)
SAME(driver, cuFuncGetParamInfo, cudaFuncGetParamInfo)
SAME(driver, cuFuncSetAttribute, cudaFuncSetAttribute)
SAME(driver, cuFuncSetCacheConfig, cudaFuncSetCacheConfig)
SAME(driver, cuFuncSetSharedMemConfig, cudaFuncSetSharedMemConfig)
SAME(context, cuOccupancyAvailableDynamicSMemPerBlock, cudaOccupancyAvailableDynamicSMemPerBlock)
SAME(context, cuOccupancyMaxActiveBlocksPerMultiprocessor,
     cudaOccupancyMaxActiveBlocksPerMultiprocessor)
SAME(context, cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
     cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags)
ALIAS(cuModuleLoadFatBinary, cuModuleLoadData)
ALIAS(cuModuleGetFunction, cuLibraryGetKernel)
ALIAS(cuModuleGetFunctionCount, cuLibraryGetKernelCount)
ALIAS(cuModuleEnumerateFunctions, cuLibraryEnumerateKernels)
ALIAS(cuModuleGetGlobal_v2, cuLibraryGetGlobal)
ALIAS(cuKernelGetLibrary, cuFuncGetModule)
ALIAS(cuKernelGetName, cuFuncGetName)
ALIAS(cuKernelGetParamInfo, cuFuncGetParamInfo)
ALIAS(cuOccupancyMaxPotentialBlockSizeWithFlags, cuOccupancyMaxPotentialBlockSize)
ALIAS(cuLinkCreate, cuLinkCreate_v2)
ALIAS(cuLinkAddData, cuLinkAddData_v2)
ALIAS(cuLinkAddFile, cuLinkAddFile_v2)

// Memory.
SAME(context, cuMemGetInfo_v2, cudaMemGetInfo)
SAME(context, cuMemHostGetDevicePointer_v2, cudaHostGetDevicePointer)
SAME(context, cuMemHostGetFlags, cudaHostGetFlags)
SAME(context, cuMemAdvise, cudaMemAdvise)
SAME(context, cuMemAdvise_v2, cudaMemAdvise_v2)
SAME(context, cuMipmappedArrayGetLevel, cudaGetMipmappedArrayLevel)
SAME(context, cuTexObjectGetResourceViewDesc, cudaGetTextureObjectResourceViewDesc)
SAME(driver, cuDeviceGetDefaultMemPool, cudaDeviceGetDefaultMemPool)
SAME(driver, cuDeviceGetMemPool, cudaDeviceGetMemPool)
SAME(driver, cuDeviceSetMemPool, cudaDeviceSetMemPool)
SAME(driver, cuMemPoolCreate, cudaMemPoolCreate)
SAME(driver, cuMemPoolDestroy, cudaMemPoolDestroy)
SAME(driver, cuMemPoolGetAccess, cudaMemPoolGetAccess)
SAME(driver, cuMemPoolSetAccess, cudaMemPoolSetAccess)
SAME(driver, cuMemPoolGetAttribute, cudaMemPoolGetAttribute)
SAME(driver, cuMemPoolSetAttribute, cudaMemPoolSetAttribute)
SAME(driver, cuMemPoolTrimTo, cudaMemPoolTrimTo)
ON_STREAM(2, cuMemAllocAsync, cudaMallocAsync)
ON_STREAM(3, cuMemAllocFromPoolAsync, cudaMallocFromPoolAsync)
ON_STREAM(1, cuMemFreeAsync, cudaFreeAsync)
ON_STREAM(3, cuMemPrefetchAsync, cudaMemPrefetchAsync)
ON_STREAM(4, cuMemPrefetchAsync_v2, cudaMemPrefetchAsync_v2)
ON_STREAM(0, cuStreamAttachMemAsync, cudaStreamAttachMemAsync)
ALIAS(cuMemHostRegister, cuMemHostRegister_v2)
ALIAS(cuMemcpy2DUnaligned_v2, cuMemcpy2D_v2)
ALIAS(cuMemcpy3DPeer, cuMemcpy3D_v2)
ALIAS(cuMemcpy3DPeerAsync, cuMemcpy3DAsync_v2)

// Streams and events.
ON_STREAM(0, cuStreamAddCallback, cudaStreamAddCallback)
ON_STREAM(0, cuStreamGetDevice, cudaStreamGetDevice)
ON_STREAM(0, cuStreamGetFlags, cudaStreamGetFlags)
ON_STREAM(0, cuStreamGetId, cudaStreamGetId)
ON_STREAM(0, cuStreamGetPriority, cudaStreamGetPriority)
ON_STREAM(0, cuStreamQuery, cudaStreamQuery)
ON_STREAM(0, cuStreamSynchronize, cudaStreamSynchronize)
ON_STREAM(0, cuStreamWaitEvent, cudaStreamWaitEvent)
ON_STREAM(0, cuLaunchHostFunc, cudaLaunchHostFunc)
ON_STREAM(1, cuEventRecord, cudaEventRecord)
ON_STREAM(1, cuEventRecordWithFlags, cudaEventRecordWithFlags)
SAME(driver, cuEventQuery, cudaEventQuery)
SAME(driver, cuEventSynchronize, cudaEventSynchronize)
SAME(driver, cuEventElapsedTime_v2, cudaEventElapsedTime)
ALIAS(cuEventElapsedTime, cuEventElapsedTime_v2)
ALIAS(cuEventDestroy, cuEventDestroy_v2)
ALIAS(cuStreamDestroy, cuStreamDestroy_v2)

// Stream capture.
ON_STREAM(0, cuStreamBeginCapture_v2, cudaStreamBeginCapture)
ALIAS(cuStreamWriteValue32_v2, cuStreamWriteValue32)
ALIAS(cuStreamWriteValue64_v2, cuStreamWriteValue64)
ALIAS(cuStreamWaitValue32_v2, cuStreamWaitValue32)
ALIAS(cuStreamWaitValue64_v2, cuStreamWaitValue64)
ON_STREAM(0, cuStreamBeginCaptureToGraph, cudaStreamBeginCaptureToGraph)
ON_STREAM(0, cuStreamEndCapture, cudaStreamEndCapture)
ON_STREAM(0, cuStreamIsCapturing, cudaStreamIsCapturing)
ON_STREAM(0, cuStreamGetCaptureInfo_v3, cudaStreamGetCaptureInfo)
ON_STREAM(0, cuStreamUpdateCaptureDependencies_v2, cudaStreamUpdateCaptureDependencies)
SAME(driver, cuThreadExchangeStreamCaptureMode, cudaThreadExchangeStreamCaptureMode)
WITHOUT_EDGES(5, cuStreamGetCaptureInfo_v2, cuStreamGetCaptureInfo_v3)
WITHOUT_EDGES(2, cuStreamUpdateCaptureDependencies, cuStreamUpdateCaptureDependencies_v2)

CUDA_API Error cuStreamGetCaptureInfo(Slot stream, Slot status, Slot id) {
  return cuStreamGetCaptureInfo_v3(stream, status, id, 0, 0, 0, 0);
}

// Graphs.
SAME(driver, cuGraphKernelNodeGetAttribute, cudaGraphKernelNodeGetAttribute)
SAME(driver, cuGraphKernelNodeSetAttribute, cudaGraphKernelNodeSetAttribute)
SAME(driver, cuGraphCreate, cudaGraphCreate)
SAME(driver, cuGraphClone, cudaGraphClone)
SAME(driver, cuGraphDestroy, cudaGraphDestroy)
SAME(driver, cuGraphDestroyNode, cudaGraphDestroyNode)
SAME(driver, cuGraphGetNodes, cudaGraphGetNodes)
SAME(driver, cuGraphGetRootNodes, cudaGraphGetRootNodes)
SAME(driver, cuGraphGetEdges_v2, cudaGraphGetEdges)
SAME(driver, cuGraphAddDependencies_v2, cudaGraphAddDependencies)
SAME(driver, cuGraphRemoveDependencies_v2, cudaGraphRemoveDependencies)
SAME(driver, cuGraphNodeGetDependencies_v2, cudaGraphNodeGetDependencies)
SAME(driver, cuGraphNodeGetDependentNodes_v2, cudaGraphNodeGetDependentNodes)
SAME(driver, cuGraphNodeFindInClone, cudaGraphNodeFindInClone)
SAME(driver, cuGraphNodeGetType, cudaGraphNodeGetType)
SAME(driver, cuGraphNodeGetEnabled, cudaGraphNodeGetEnabled)
SAME(driver, cuGraphNodeSetEnabled, cudaGraphNodeSetEnabled)
SAME(driver, cuGraphAddChildGraphNode, cudaGraphAddChildGraphNode)
SAME(driver, cuGraphAddEmptyNode, cudaGraphAddEmptyNode)
SAME(driver, cuGraphAddEventRecordNode, cudaGraphAddEventRecordNode)
SAME(driver, cuGraphAddEventWaitNode, cudaGraphAddEventWaitNode)
SAME(driver, cuGraphAddHostNode, cudaGraphAddHostNode)
SAME(driver, cuGraphAddMemAllocNode, cudaGraphAddMemAllocNode)
SAME(driver, cuGraphAddMemFreeNode, cudaGraphAddMemFreeNode)
SAME(driver, cuGraphAddMemsetNode, cudaGraphAddMemsetNode)
SAME(driver, cuGraphChildGraphNodeGetGraph, cudaGraphChildGraphNodeGetGraph)
SAME(driver, cuGraphEventRecordNodeGetEvent, cudaGraphEventRecordNodeGetEvent)
SAME(driver, cuGraphEventRecordNodeSetEvent, cudaGraphEventRecordNodeSetEvent)
SAME(driver, cuGraphEventWaitNodeGetEvent, cudaGraphEventWaitNodeGetEvent)
SAME(driver, cuGraphEventWaitNodeSetEvent, cudaGraphEventWaitNodeSetEvent)
SAME(driver, cuGraphHostNodeGetParams, cudaGraphHostNodeGetParams)
SAME(driver, cuGraphHostNodeSetParams, cudaGraphHostNodeSetParams)
SAME(driver, cuGraphKernelNodeGetParams, cudaGraphKernelNodeGetParams)
SAME(driver, cuGraphMemAllocNodeGetParams, cudaGraphMemAllocNodeGetParams)
SAME(driver, cuGraphMemFreeNodeGetParams, cudaGraphMemFreeNodeGetParams)
SAME(driver, cuGraphMemsetNodeGetParams, cudaGraphMemsetNodeGetParams)
SAME(driver, cuGraphMemsetNodeSetParams, cudaGraphMemsetNodeSetParams)
SAME(driver, cuGraphInstantiateWithFlags, cudaGraphInstantiateWithFlags)
SAME(driver, cuGraphInstantiateWithParams, cudaGraphInstantiateWithParams)
SAME(driver, cuGraphExecDestroy, cudaGraphExecDestroy)
SAME(driver, cuGraphExecGetFlags, cudaGraphExecGetFlags)
SAME(driver, cuGraphExecUpdate_v2, cudaGraphExecUpdate)
SAME(driver, cuGraphExecChildGraphNodeSetParams, cudaGraphExecChildGraphNodeSetParams)
SAME(driver, cuGraphExecEventRecordNodeSetEvent, cudaGraphExecEventRecordNodeSetEvent)
SAME(driver, cuGraphExecEventWaitNodeSetEvent, cudaGraphExecEventWaitNodeSetEvent)
SAME(driver, cuGraphExecHostNodeSetParams, cudaGraphExecHostNodeSetParams)
SAME(driver, cuGraphExecMemsetNodeSetParams, cudaGraphExecMemsetNodeSetParams)
SAME(driver, cuDeviceGetGraphMemAttribute, cudaDeviceGetGraphMemAttribute)
SAME(driver, cuDeviceSetGraphMemAttribute, cudaDeviceSetGraphMemAttribute)
SAME(driver, cuDeviceGraphMemTrim, cudaDeviceGraphMemTrim)
SAME(driver, cuUserObjectCreate, cudaUserObjectCreate)
SAME(driver, cuUserObjectRetain, cudaUserObjectRetain)
SAME(driver, cuUserObjectRelease, cudaUserObjectRelease)
SAME(driver, cuGraphRetainUserObject, cudaGraphRetainUserObject)
SAME(driver, cuGraphReleaseUserObject, cudaGraphReleaseUserObject)
ON_STREAM(1, cuGraphLaunch, cudaGraphLaunch)
ON_STREAM(1, cuGraphUpload, cudaGraphUpload)
WITHOUT_EDGES(3, cuGraphGetEdges, cuGraphGetEdges_v2)
WITHOUT_EDGES(3, cuGraphAddDependencies, cuGraphAddDependencies_v2)
WITHOUT_EDGES(3, cuGraphRemoveDependencies, cuGraphRemoveDependencies_v2)
WITHOUT_EDGES(2, cuGraphNodeGetDependencies, cuGraphNodeGetDependencies_v2)
WITHOUT_EDGES(2, cuGraphNodeGetDependentNodes, cuGraphNodeGetDependentNodes_v2)
ALIAS(cuGraphInstantiate, cuGraphInstantiate_v2)

}  // namespace heddle::cudart::driver
