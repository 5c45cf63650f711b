// Stands in for the CUDA Toolkit, as far as LibTorch's headers and ordinary
// host code use it. No check reads what these calls do, so each takes any
// arguments.
#pragma once

#include <stddef.h>

#define CUDA_VERSION 12000
#define CUDART_VERSION 12000
#define CUDART_CB
#ifndef __host__
#define __host__
#define __device__
#define __global__
#endif
#ifndef __forceinline__
#define __forceinline__ inline
#endif

enum cudaError {
  cudaSuccess,
  cudaErrorInvalidValue,
  cudaErrorMemoryAllocation,
  cudaErrorInitializationError,
  cudaErrorCudartUnloading,
  cudaErrorInsufficientDriver,
  cudaErrorNoDevice,
  cudaErrorInvalidDevice,
  cudaErrorNotReady,
  cudaErrorNotSupported,
  cudaErrorPeerAccessAlreadyEnabled,
  cudaErrorUnknown,
};
using cudaError_t = cudaError;
enum CUresult { CUDA_SUCCESS };

enum cudaMemcpyKind {
  cudaMemcpyHostToHost,
  cudaMemcpyHostToDevice,
  cudaMemcpyDeviceToHost,
  cudaMemcpyDeviceToDevice,
  cudaMemcpyDefault,
};
enum cudaMemoryType {
  cudaMemoryTypeUnregistered,
  cudaMemoryTypeHost,
  cudaMemoryTypeDevice,
  cudaMemoryTypeManaged,
};
enum cudaStreamCaptureMode {
  cudaStreamCaptureModeGlobal,
  cudaStreamCaptureModeThreadLocal,
  cudaStreamCaptureModeRelaxed,
};
enum cudaStreamCaptureStatus {
  cudaStreamCaptureStatusNone,
  cudaStreamCaptureStatusActive,
  cudaStreamCaptureStatusInvalidated,
};
enum cudaDeviceAttr {
  cudaDevAttrComputeCapabilityMajor,
  cudaDevAttrComputeCapabilityMinor,
  cudaDevAttrMaxSharedMemoryPerBlock,
  cudaDevAttrMaxSharedMemoryPerBlockOptin,
  cudaDevAttrMaxSharedMemoryPerMultiprocessor,
  cudaDevAttrMaxThreadsPerBlock,
  cudaDevAttrMultiProcessorCount,
};
enum cudaFuncAttribute {
  cudaFuncAttributeMaxDynamicSharedMemorySize,
  cudaFuncAttributePreferredSharedMemoryCarveout,
};
enum cudaDataType {
  CUDA_R_8I,
  CUDA_R_8U,
  CUDA_R_16I,
  CUDA_R_32I,
  CUDA_R_64I,
  CUDA_R_8F_E4M3,
  CUDA_R_8F_E5M2,
  CUDA_R_16F,
  CUDA_R_16BF,
  CUDA_R_32F,
  CUDA_R_64F,
  CUDA_C_16F,
  CUDA_C_16BF,
  CUDA_C_32F,
  CUDA_C_64F,
};
using cudaDataType_t = cudaDataType;

inline constexpr unsigned cudaEventDefault = 0, cudaEventBlockingSync = 1,
                          cudaEventDisableTiming = 2, cudaEventInterprocess = 4,
                          cudaEventRecordDefault = 0,
                          cudaEventRecordExternal = 1, cudaEventWaitDefault = 0,
                          cudaEventWaitExternal = 1, cudaStreamDefault = 0,
                          cudaStreamNonBlocking = 1, cudaHostAllocDefault = 0,
                          cudaHostRegisterDefault = 0,
                          cudaGraphUserObjectMove = 1,
                          cudaUserObjectNoDestructorSync = 1;

using cudaStream_t = struct CUstream_st *;
using cudaEvent_t = struct CUevent_st *;
using cudaGraph_t = struct CUgraph_st *;
using cudaGraphExec_t = struct CUgraphExec_st *;
using cudaUserObject_t = struct CUuserObject_st *;
using cudaHostFn_t = void (*)(void *);
using CUstream = cudaStream_t;
using CUdeviceptr = unsigned long long;

struct cudaIpcEventHandle_t {
  char reserved[64];
};
struct cudaPointerAttributes {
  cudaMemoryType type;
  int device;
  void *devicePointer, *hostPointer;
};
struct cudaDeviceProp {
  char name[256];
  size_t totalGlobalMem, totalConstMem, sharedMemPerBlock,
      sharedMemPerBlockOptin, sharedMemPerMultiprocessor;
  int major, minor, warpSize, regsPerBlock, multiProcessorCount, l2CacheSize,
      maxThreadsPerBlock, maxThreadsPerMultiProcessor, maxThreadsDim[3],
      maxGridSize[3], integrated, pciBusID, pciDeviceID, pciDomainID;
};

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1)
      : x(x), y(y), z(z) {}
};
#define NNTIDY_VECTOR(NAME, TYPE, ...)                                         \
  struct NAME {                                                                \
    TYPE __VA_ARGS__;                                                          \
  };                                                                           \
  template <class... Parts> NAME make_##NAME(Parts...);
#define NNTIDY_VECTORS(NAME, TYPE)                                             \
  NNTIDY_VECTOR(NAME##2, TYPE, x, y)                                           \
  NNTIDY_VECTOR(NAME##3, TYPE, x, y, z)                                        \
  NNTIDY_VECTOR(NAME##4, TYPE, x, y, z, w)
NNTIDY_VECTORS(uchar, unsigned char)
NNTIDY_VECTORS(int, int)
NNTIDY_VECTORS(uint, unsigned)
NNTIDY_VECTORS(float, float)
NNTIDY_VECTORS(double, double)
#undef NNTIDY_VECTORS
#undef NNTIDY_VECTOR

const char *cudaGetErrorName(cudaError_t);
const char *cudaGetErrorString(cudaError_t);
CUresult cuGetErrorString(CUresult, const char **);

#define NNTIDY_CALL(NAME)                                                      \
  template <class... Arguments> cudaError_t cuda##NAME(const Arguments &...);
NNTIDY_CALL(DeviceCanAccessPeer)
NNTIDY_CALL(DeviceEnablePeerAccess)
NNTIDY_CALL(DeviceGetAttribute)
NNTIDY_CALL(DeviceGetStreamPriorityRange)
NNTIDY_CALL(DeviceReset)
NNTIDY_CALL(DeviceSynchronize)
NNTIDY_CALL(DriverGetVersion)
NNTIDY_CALL(EventCreate)
NNTIDY_CALL(EventCreateWithFlags)
NNTIDY_CALL(EventDestroy)
NNTIDY_CALL(EventElapsedTime)
NNTIDY_CALL(EventQuery)
NNTIDY_CALL(EventRecord)
NNTIDY_CALL(EventRecordWithFlags)
NNTIDY_CALL(EventSynchronize)
NNTIDY_CALL(Free)
NNTIDY_CALL(FreeAsync)
NNTIDY_CALL(FreeHost)
NNTIDY_CALL(FuncSetAttribute)
NNTIDY_CALL(GetDevice)
NNTIDY_CALL(GetDeviceCount)
NNTIDY_CALL(GetDeviceProperties)
NNTIDY_CALL(GetLastError)
NNTIDY_CALL(GraphRetainUserObject)
NNTIDY_CALL(HostAlloc)
NNTIDY_CALL(HostRegister)
NNTIDY_CALL(HostUnregister)
NNTIDY_CALL(IpcGetEventHandle)
NNTIDY_CALL(IpcOpenEventHandle)
NNTIDY_CALL(LaunchHostFunc)
NNTIDY_CALL(Malloc)
NNTIDY_CALL(MallocAsync)
NNTIDY_CALL(MallocHost)
NNTIDY_CALL(MallocManaged)
NNTIDY_CALL(MemGetInfo)
NNTIDY_CALL(Memcpy)
NNTIDY_CALL(Memcpy2D)
NNTIDY_CALL(Memcpy2DAsync)
NNTIDY_CALL(MemcpyAsync)
NNTIDY_CALL(MemcpyFromSymbol)
NNTIDY_CALL(MemcpyPeerAsync)
NNTIDY_CALL(MemcpyToSymbol)
NNTIDY_CALL(Memset)
NNTIDY_CALL(MemsetAsync)
NNTIDY_CALL(OccupancyMaxActiveBlocksPerMultiprocessor)
NNTIDY_CALL(PeekAtLastError)
NNTIDY_CALL(PointerGetAttributes)
NNTIDY_CALL(RuntimeGetVersion)
NNTIDY_CALL(SetDevice)
NNTIDY_CALL(StreamBeginCapture)
NNTIDY_CALL(StreamCreate)
NNTIDY_CALL(StreamCreateWithFlags)
NNTIDY_CALL(StreamCreateWithPriority)
NNTIDY_CALL(StreamDestroy)
NNTIDY_CALL(StreamEndCapture)
NNTIDY_CALL(StreamGetCaptureInfo)
NNTIDY_CALL(StreamGetCaptureInfo_v2)
NNTIDY_CALL(StreamGetPriority)
NNTIDY_CALL(StreamIsCapturing)
NNTIDY_CALL(StreamQuery)
NNTIDY_CALL(StreamSynchronize)
NNTIDY_CALL(StreamWaitEvent)
NNTIDY_CALL(ThreadExchangeStreamCaptureMode)
NNTIDY_CALL(UserObjectCreate)
NNTIDY_CALL(UserObjectRelease)
#undef NNTIDY_CALL
