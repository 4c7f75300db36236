/* A device runs kernels: the simulator (engine/sim) or a real GPU (engine/gpu). Every call has
 * finished when it returns; streams are the business of engine/host. */
#pragma once

#include "engine/compile/program.h"
#include "engine/device/tensor_map.h"
#include "engine/hardware/model.h"
#include "engine/report/finding.h"
#include "engine/report/profile.h"

typedef uint64_t DevicePtr;

/* The values are those of cudaError_t. From DEVICE_ILLEGAL_ADDRESS on, an error is sticky on
 * real hardware: the context is lost. */
typedef enum {
    DEVICE_OK = 0,
    DEVICE_INVALID_VALUE = 1,
    DEVICE_OUT_OF_MEMORY = 2,
    DEVICE_NO_KERNEL_IMAGE = 209,
    DEVICE_ILLEGAL_ADDRESS = 700,
    DEVICE_OUT_OF_RESOURCES = 701, /* not sticky */
    DEVICE_TIMEOUT = 702,
    DEVICE_ASSERT = 710,
    DEVICE_ILLEGAL_INSTRUCTION = 715,
    DEVICE_MISALIGNED_ADDRESS = 716,
    DEVICE_LAUNCH_FAILURE = 719,
    DEVICE_COOPERATIVE_TOO_LARGE = 720, /* not sticky */
} DeviceStatus;

/* Whether a launch with this status never started, and left the context as it was. */
static inline bool device_status_is_refusal(DeviceStatus status)
{
    return status != DEVICE_OK &&
           (status < DEVICE_ILLEGAL_ADDRESS || status == DEVICE_OUT_OF_RESOURCES ||
            status == DEVICE_COOPERATIVE_TOO_LARGE);
}

typedef struct {
    size_t bytes;
    int gpu;
    /* For messages. Without a name, the kernel's own parameter names are used. */
    const char *name;
    int element_bytes;
} AllocationRequest;

/* A program loaded on a device, which owns it. The Program must outlive the device. */
typedef struct DeviceModule DeviceModule;

typedef struct {
    DeviceModule *module;
    const KernelInfo *kernel;
    int gpu;
    Dim3 grid, block;
    Dim3 cluster; /* all zero: as the kernel declares */
    uint32_t dynamic_shared_bytes;
    const void *parameters; /* packed as `kernel->parameters` says */
    size_t parameter_bytes;
    bool cooperative;
    bool traced; /* keep a trace and each line's PTX, for pictures */
} Launch;

/* Where a launch leaves its results. Any member may be NULL. */
typedef struct {
    Findings *findings;  /* a failed launch always adds an error here */
    Profile *profile;    /* fresh from profile_new */
    GString *output;     /* what the kernel printed */
    GString *assertions; /* what failed assertions print on standard error */
} LaunchResults;

typedef struct Device Device;
struct Device {
    char name[64]; /* as in reports: "sim:h100", "sim:a100x8", "gpu:NVIDIA H100 80GB HBM3" */
    bool simulated;
    int gpu_count;
    GpuModel model;

    void (*close)(Device *device);
    DeviceModule *(*load)(Device *device, const Program *program, GError **error);
    /* Finds a __device__ or __constant__ variable by its PTX name. */
    bool (*find_variable)(Device *device, DeviceModule *module, int gpu, const char *symbol,
                          DevicePtr *address, size_t *bytes);

    DeviceStatus (*allocate)(Device *device, const AllocationRequest *request, DevicePtr *address);
    DeviceStatus (*release)(Device *device, DevicePtr address);
    DeviceStatus (*write)(Device *device, DevicePtr to, const void *from, size_t bytes);
    DeviceStatus (*read)(Device *device, void *to, DevicePtr from, size_t bytes);
    DeviceStatus (*copy)(Device *device, DevicePtr to, DevicePtr from, size_t bytes);
    DeviceStatus (*fill)(Device *device, DevicePtr to, uint8_t value, size_t bytes);

    /* Opts in to large dynamic shared memory as needed, up to the model's limit. */
    DeviceStatus (*launch)(Device *device, const Launch *launch, LaunchResults results);

    /* Writes the CUtensorMap that a kernel takes as a parameter. */
    DeviceStatus (*encode_tensor_map)(Device *device, const TensorMapRequest *request,
                                      uint8_t map[TENSOR_MAP_BYTES]);
};
