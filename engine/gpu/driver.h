/* The part of the CUDA driver API that is used here, declared so that building needs no toolkit.
 * Its binary interface is stable; tests/gpu/driver_test.c compares the constants with <cuda.h>. */
#pragma once

#include "engine/base/library.h"
#include "engine/device/device.h"

typedef int CUresult;
typedef struct CUctx_st *CUcontext;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef struct CUevent_st *CUevent;
typedef struct CUstream_st *CUstream; /* NULL is the default stream */

#define DRIVER_CONSTANTS(X)                                         \
    X(CUDA_SUCCESS, 0)                                              \
    X(CUDA_ERROR_NOT_READY, 600)                                    \
    X(CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 13)                           \
    X(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)                 \
    X(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 36)                    \
    X(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 37)              \
    X(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 38)                        \
    X(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 39)       \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)             \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)             \
    X(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 81) \
    X(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97)    \
    X(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, 106)       \
    X(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)           \
    X(CU_LAUNCH_ATTRIBUTE_COOPERATIVE, 2)                           \
    X(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, 4)                     \
    X(CU_LIMIT_PRINTF_FIFO_SIZE, 1)                                 \
    X(CU_LIMIT_PERSISTING_L2_CACHE_SIZE, 6)                         \
    X(CU_STREAM_NON_BLOCKING, 1)                                    \
    X(CU_MEMHOSTREGISTER_PORTABLE, 1)                               \
    X(CU_MEMHOSTREGISTER_DEVICEMAP, 2)                              \
    X(CU_MEMHOSTALLOC_DEVICEMAP, 2)

#define AS_ENUM(name, value) name = (value),
enum { DRIVER_CONSTANTS(AS_ENUM) };
#undef AS_ENUM

typedef struct {
    int id;
    _Alignas(8) union {
        Dim3 cluster;
        int cooperative;
        char padding[64];
    } value;
} CUlaunchAttribute;

typedef struct {
    Dim3 grid, block;
    unsigned shared_bytes;
    CUstream stream;
    CUlaunchAttribute *attributes;
    unsigned attribute_count;
} CUlaunchConfig;

// clang-format off
#define DRIVER_FUNCTIONS(X)                                                                     \
    X(CUresult, cuInit, (unsigned))                                                             \
    X(CUresult, cuDriverGetVersion, (int *))                                                    \
    X(CUresult, cuGetErrorString, (CUresult, const char **))                                    \
    X(CUresult, cuDeviceGetCount, (int *))                                                      \
    X(CUresult, cuDeviceGetName, (char *, int, int))                                            \
    X(CUresult, cuDeviceGetAttribute, (int *, int, int))                                        \
    X(CUresult, cuDeviceTotalMem_v2, (size_t *, int))                                           \
    X(CUresult, cuDevicePrimaryCtxRetain, (CUcontext *, int))                                   \
    X(CUresult, cuDevicePrimaryCtxRelease_v2, (int))                                            \
    X(CUresult, cuCtxSetCurrent, (CUcontext))                                                   \
    X(CUresult, cuCtxSynchronize, (void))                                                       \
    X(CUresult, cuCtxSetLimit, (int, size_t))                                                   \
    X(CUresult, cuCtxResetPersistingL2Cache, (void))                                            \
    X(CUresult, cuCtxEnablePeerAccess, (CUcontext, unsigned))                                   \
    X(CUresult, cuCtxDisablePeerAccess, (CUcontext))                                            \
    X(CUresult, cuModuleLoadData, (CUmodule *, const void *))                                   \
    X(CUresult, cuModuleGetFunction, (CUfunction *, CUmodule, const char *))                    \
    X(CUresult, cuModuleGetGlobal_v2, (DevicePtr *, size_t *, CUmodule, const char *))          \
    X(CUresult, cuFuncSetAttribute, (CUfunction, int, int))                                     \
    X(CUresult, cuMemAlloc_v2, (DevicePtr *, size_t))                                           \
    X(CUresult, cuMemFree_v2, (DevicePtr))                                                      \
    X(CUresult, cuMemHostAlloc, (void **, size_t, unsigned))                                    \
    X(CUresult, cuMemHostRegister_v2, (void *, size_t, unsigned))                               \
    X(CUresult, cuMemHostUnregister, (void *))                                                  \
    X(CUresult, cuMemcpyAsync, (DevicePtr, DevicePtr, size_t, CUstream))                        \
    X(CUresult, cuMemsetD8Async, (DevicePtr, unsigned char, size_t, CUstream))                  \
    X(CUresult, cuLaunchKernelEx, (const CUlaunchConfig *, CUfunction, void **, void **))       \
    X(CUresult, cuStreamCreate, (CUstream *, unsigned))                                         \
    X(CUresult, cuStreamSynchronize, (CUstream))                                                \
    X(CUresult, cuStreamQuery, (CUstream))                                                      \
    X(CUresult, cuEventCreate, (CUevent *, unsigned))                                           \
    X(CUresult, cuEventRecord, (CUevent, CUstream))                                             \
    X(CUresult, cuEventElapsedTime, (float *, CUevent, CUevent))                                \
    X(CUresult, cuTensorMapEncodeTiled, (void *, int, uint32_t, DevicePtr, const uint64_t *,    \
                                         const uint64_t *, const uint32_t *, const uint32_t *,  \
                                         int, int, int, int))
// clang-format on

typedef struct {
    DRIVER_FUNCTIONS(LIBRARY_MEMBER)
} Driver;

/* Usable once driver_start has succeeded. */
extern Driver driver;

/* Loads the driver and starts CUDA in this process. `version` is set whenever there is a driver. */
bool driver_start(int *version, int *gpu_count, GError **error);

const char *driver_error_text(CUresult result);

/* Describes one GPU. The model's name is kept in `name`. */
GpuModel driver_read_model(int gpu, char *name, int name_bytes);
