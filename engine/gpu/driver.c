#include "engine/gpu/driver.h"

#include "engine/base/error.h"
#include "engine/base/numbers.h"
#include "engine/hardware/card.h"

Driver driver;

const char *driver_error_text(CUresult result)
{
    const char *text = NULL;
    driver.cuGetErrorString(result, &text);
    return text ?: "unknown error";
}

bool driver_start(int *version, int *gpu_count, GError **error)
{
    g_autoptr(GError) problem = NULL;
    if (!library_load("libcuda.so.1", DRIVER_FUNCTIONS(LIBRARY_NAME), &driver, &problem))
        return error_set(error, ERROR_UNAVAILABLE,
                         "there is no NVIDIA driver for CUDA 12 or later (%s)", problem->message);
    driver.cuDriverGetVersion(version);
    CUresult result = driver.cuInit(0) ?: driver.cuDeviceGetCount(gpu_count);
    if (result != CUDA_SUCCESS)
        return error_set(error, ERROR_UNAVAILABLE, "the NVIDIA driver cannot start: %s (error %d)",
                         driver_error_text(result), result);
    return *gpu_count > 0 || error_set(error, ERROR_UNAVAILABLE, "the NVIDIA driver sees no GPU");
}

static int attribute_of(int gpu, int attribute)
{
    int value = 0;
    driver.cuDeviceGetAttribute(&value, attribute, gpu);
    return value;
}

GpuModel driver_read_model(int gpu, char *name, int name_bytes)
{
    size_t memory_bytes = 0;
    driver.cuDeviceGetName(name, name_bytes, gpu);
    driver.cuDeviceTotalMem_v2(&memory_bytes, gpu);
    int sms = attribute_of(gpu, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    int capability = 10 * attribute_of(gpu, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                     attribute_of(gpu, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);

    GpuModel model = {.name = name, .capability = capability, .sms = sms};
    model.threads_per_sm = attribute_of(gpu, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
    model.blocks_per_sm = attribute_of(gpu, CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR);
    model.shared_kb_per_sm =
        attribute_of(gpu, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR) / 1024;
    model.shared_kb_per_block =
        attribute_of(gpu, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) / 1024;
    model.boost_mhz = attribute_of(gpu, CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1000;
    model.memory_bus_bits = attribute_of(gpu, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH);
    /* Two transfers in each cycle of a clock that is given in kHz. */
    model.memory_gbps =
        2e-6 * attribute_of(gpu, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) * model.memory_bus_bits / 8;
    model.l2_mb = (int)divide_up(attribute_of(gpu, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE), 1 << 20);
    model.memory_gb = (int)divide_up(memory_bytes, 1 << 30);
    return card_model(&model);
}
