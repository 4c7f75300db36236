/* Watches a program that uses NVIDIA's runtime: the linker routes its launches through here. Only
 * the first few of each kernel get events round them, to leave the program's own timings alone.
 * At the end each launch is written to WATCHER_FD as a line; engine/host/native.c reads them. */
#include "engine/base/dim3.h"
#include "engine/host/protocol/errors.h"
#include "engine/host/protocol/messages.h"

#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier)

enum { MAX_KERNELS = 4096, MAX_RECORDS = 20000, TIMED_LAUNCHES = 3 };

typedef struct {
    Dim3 grid, block;
    size_t shared_bytes;
    void *stream;
} Shape; /* the start of a cudaLaunchConfig_t */

typedef int LaunchFunction(const void *kernel, Dim3 grid, Dim3 block, void **arguments,
                           size_t shared_bytes, void *stream);

int cudaGetDevice(int *gpu);
int cudaFuncGetAttributes(void *attributes, const void *stub);
int cudaStreamIsCapturing(void *stream, int *status);
int cudaEventCreate(void **event);
int cudaEventRecord(void *event, void *stream);
int cudaEventQuery(void *event);
int cudaEventElapsedTime(float *milliseconds, void *start, void *stop);
int __real_cudaDeviceReset(void);
int __real_cudaLaunchKernelExC(const Shape *config, const void *stub, void **arguments);
LaunchFunction __real_cudaLaunchKernel, __real_cudaLaunchCooperativeKernel;
void __real___cudaRegisterFunction(void *binary, const void *stub, void *function, const char *name,
                                   int limit, void *a, void *b, void *c, void *d, void *e);
/* Older toolkits lack these two. */
__attribute__((weak)) LaunchFunction __real___cudaLaunchKernel;
__attribute__((weak)) int __real___cudaGetKernel(const void **handle, const void *stub);

typedef struct {
    const void *stub, *handle;
    const char *symbol;
    int launches;
} WatchedKernel;

typedef struct {
    const WatchedKernel *kernel;
    Shape shape;
    int gpu, error;
    void *start, *stop; /* events; NULL unless it is timed */
} Record;

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static WatchedKernel kernels[MAX_KERNELS];
static Record records[MAX_RECORDS];
static int kernel_count, record_count, written_count;
static pid_t owner;

static WatchedKernel *find_kernel(const void *stub_or_handle)
{
    for (int i = 0; stub_or_handle && i < kernel_count; i++)
        if (kernels[i].stub == stub_or_handle || kernels[i].handle == stub_or_handle)
            return &kernels[i];
    return NULL;
}

/* It waits for nothing. After a fault, asking about any event gives that error. */
static void write_records(void)
{
    for (; getpid() == owner && written_count < record_count; written_count++) {
        const Record *r = &records[written_count];
        float milliseconds = 0;
        int state = r->stop ? cudaEventQuery(r->stop) : cudaErrorNotReady;
        if (state == cudaSuccess)
            cudaEventElapsedTime(&milliseconds, r->start, r->stop);
        dprintf(WATCHER_FD, "%s %d %u %u %u %u %u %u %zu %d %d %" PRId64 "\n", r->kernel->symbol,
                r->gpu, r->shape.grid.x, r->shape.grid.y, r->shape.grid.z, r->shape.block.x,
                r->shape.block.y, r->shape.block.z, r->shape.shared_bytes, r->error,
                state == cudaErrorNotReady ? 0 : state, (int64_t)(milliseconds * 1e6));
    }
}

static Record *begin(const void *stub_or_handle, Shape shape)
{
    int gpu = 0;
    cudaGetDevice(&gpu);
    pthread_mutex_lock(&turn);
    /* The runtime has started by now, so this runs before its own clean-up. */
    if (!owner && (owner = getpid()))
        atexit(write_records);
    WatchedKernel *kernel = find_kernel(stub_or_handle);
    Record *record = kernel && record_count < MAX_RECORDS ? &records[record_count++] : NULL;
    int earlier = record ? kernel->launches++ : TIMED_LAUNCHES, capturing = 0;
    if (record)
        *record = (Record){.kernel = kernel, .shape = shape, .gpu = gpu};
    pthread_mutex_unlock(&turn);

    /* Asking for its attributes loads a kernel, which would otherwise be timed with it. */
    uint64_t attributes[64];
    if (earlier < TIMED_LAUNCHES && !cudaStreamIsCapturing(shape.stream, &capturing) &&
        !capturing && !cudaFuncGetAttributes(attributes, kernel->stub) &&
        !cudaEventCreate(&record->start) && !cudaEventCreate(&record->stop))
        cudaEventRecord(record->start, shape.stream);
    return record;
}

static int end(Record *record, int error)
{
    if (record && record->stop)
        cudaEventRecord(record->stop, record->shape.stream);
    if (record)
        record->error = error;
    return error;
}

#define WRAP_LAUNCH(name)                                                                        \
    int __wrap_##name(const void *kernel, Dim3 grid, Dim3 block, void **arguments,               \
                      size_t shared_bytes, void *stream)                                         \
    {                                                                                            \
        Record *record = begin(kernel, (Shape){grid, block, shared_bytes, stream});              \
        return end(record, __real_##name(kernel, grid, block, arguments, shared_bytes, stream)); \
    }

WRAP_LAUNCH(cudaLaunchKernel)
WRAP_LAUNCH(cudaLaunchCooperativeKernel)
WRAP_LAUNCH(__cudaLaunchKernel)

int __wrap_cudaLaunchKernelExC(const Shape *config, const void *stub, void **arguments)
{
    Record *record = config ? begin(stub, *config) : NULL;
    return end(record, __real_cudaLaunchKernelExC(config, stub, arguments));
}

int __wrap_cudaDeviceReset(void)
{
    write_records();
    return __real_cudaDeviceReset();
}

int __wrap___cudaGetKernel(const void **handle, const void *stub)
{
    int error = __real___cudaGetKernel(handle, stub);
    WatchedKernel *kernel = find_kernel(stub);
    if (kernel && !error)
        kernel->handle = *handle;
    return error;
}

void __wrap___cudaRegisterFunction(void *binary, const void *stub, void *function, const char *name,
                                   int limit, void *a, void *b, void *c, void *d, void *e)
{
    fcntl(WATCHER_FD, F_SETFD, FD_CLOEXEC);
    if (kernel_count < MAX_KERNELS)
        kernels[kernel_count++] = (WatchedKernel){.stub = stub, .symbol = name};
    __real___cudaRegisterFunction(binary, stub, function, name, limit, a, b, c, d, e);
}
// NOLINTEND(bugprone-reserved-identifier)
