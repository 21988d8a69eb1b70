// The runtime's functions that the driver's are made of. A pointer or a handle that the driver
// holds as a number is declared as one, which is passed alike.
#pragma once

#include "apps/cudart/abi.hpp"

namespace heddle::cudart::driver {

CUDA_API const char* cudaGetErrorName(int code);
CUDA_API const char* cudaGetErrorString(int code);

CUDA_API Error cudaDriverGetVersion(int* version);
CUDA_API Error cudaGetDeviceProperties(void* properties, int device);
CUDA_API Error cudaDeviceGetAttribute(int* value, int attribute, int device);
CUDA_API Error cudaDeviceSynchronize();
CUDA_API Error cudaDeviceReset();

CUDA_API Error cudaMalloc(Address* result, size_t bytes);
CUDA_API Error cudaMallocPitch(Address* result, size_t* pitch, size_t width, size_t height);
CUDA_API Error cudaMallocManaged(Address* result, size_t bytes, unsigned flags);
CUDA_API Error cudaHostAlloc(Address* result, size_t bytes, unsigned flags);
CUDA_API Error cudaHostRegister(Address pointer, size_t bytes, unsigned flags);
CUDA_API Error cudaFree(Address pointer);
CUDA_API Error cudaFreeHost(Address pointer);
CUDA_API Error cudaHostUnregister(Address pointer);
CUDA_API Error cudaMemcpyAsync(Address to, Address from, size_t bytes, CopyKind kind,
                               Stream stream);
CUDA_API Error cudaMemcpy3DAsync(const Copy3D* request, Stream stream);

CUDA_API Error cudaStreamCreateWithPriority(uintptr_t* result, unsigned flags, int priority);
CUDA_API Error cudaStreamGetFlags(Stream stream, unsigned* flags);
CUDA_API Error cudaStreamSynchronize(Stream stream);
CUDA_API Error cudaStreamDestroy(uintptr_t stream);
CUDA_API Error cudaEventCreateWithFlags(uintptr_t* result, unsigned flags);
CUDA_API Error cudaEventDestroy(uintptr_t event);

CUDA_API Error cudaFuncGetAttributes(FunctionAttributes* result, const void* function);
CUDA_API Error cudaFuncSetCacheConfig(const void* function, CachePreference preference);
CUDA_API Error cudaKernelSetAttributeForDevice(const void* kernel, int attribute, int value,
                                               int device);
CUDA_API Error cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function,
                                                             int threads, size_t shared);
CUDA_API Error cudaOccupancyMaxActiveClusters(int* clusters, const void* function,
                                              const LaunchConfig* shape);
CUDA_API Error cudaOccupancyMaxPotentialClusterSize(int* blocks, const void* function,
                                                    const LaunchConfig* shape);
CUDA_API Error cudaLaunchKernelExC(const LaunchConfig* shape, const void* function,
                                   void** arguments);

CUDA_API Error cudaGraphAddNode(NodeId* result, GraphId graph, const NodeId* after,
                                const EdgeData* edges, size_t count, NodeParameters* parameters);
CUDA_API Error cudaGraphNodeSetParams(NodeId node, NodeParameters* parameters);
CUDA_API Error cudaGraphExecNodeSetParams(ExecutableId id, NodeId node, NodeParameters* parameters);
CUDA_API Error cudaGraphKernelNodeGetParams(NodeId node, KernelNodeParameters* result);
CUDA_API Error cudaGraphMemcpyNodeGetParams(NodeId node, Copy3D* result);
CUDA_API Error cudaGraphConditionalHandleCreate(Address* result, GraphId graph, unsigned value,
                                                unsigned flags);
CUDA_API Error cudaGraphInstantiateWithFlags(ExecutableId* result, GraphId graph, uint64_t flags);

CUDA_API Error cudaMalloc3DArray(uintptr_t* result, const ChannelFormat* format, Extent extent,
                                 unsigned flags);
CUDA_API Error cudaMallocMipmappedArray(uintptr_t* result, const ChannelFormat* format,
                                        Extent extent, unsigned levels, unsigned flags);
CUDA_API Error cudaGetMipmappedArrayLevel(uintptr_t* result, uintptr_t mipmap, unsigned level);
CUDA_API Error cudaArrayGetInfo(ChannelFormat* format, Extent* extent, unsigned* flags,
                                uintptr_t array);
CUDA_API Error cudaFreeArray(uintptr_t array);
CUDA_API Error cudaFreeMipmappedArray(uintptr_t mipmap);
CUDA_API Error cudaDeviceGetTexture1DLinearMaxWidth(size_t* width, const ChannelFormat* format,
                                                    int device);
CUDA_API Error cudaCreateTextureObject(uintptr_t* result, const void* resource,
                                       const void* sampling, const void* view);
CUDA_API Error cudaGetTextureObjectResourceDesc(void* resource, uintptr_t texture);
CUDA_API Error cudaGetTextureObjectTextureDesc(void* sampling, uintptr_t texture);
CUDA_API Error cudaDestroyTextureObject(uintptr_t texture);
CUDA_API Error cudaCreateSurfaceObject(uintptr_t* result, const void* resource);
CUDA_API Error cudaGetSurfaceObjectResourceDesc(void* resource, uintptr_t surface);
CUDA_API Error cudaDestroySurfaceObject(uintptr_t surface);

}  // namespace heddle::cudart::driver
