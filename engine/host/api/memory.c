/* Calls that allocate, free and describe memory. */
#include "engine/host/state.h"

#include "engine/base/numbers.h"
#include "engine/report/figures.h"

enum { PITCH_ALIGNMENT = 512 };

static int report_no_room(Host *host, uint64_t bytes)
{
    const GpuModel *model = &host->device->model;
    bool model_is_full = host->gpus[host->thread->gpu].allocated + (double)bytes >
                         model->memory_gb * (double)(1 << 30);
    Spelt size = spell_bytes((double)bytes),
          limit = spell_bytes((double)host->request->memory_limit);
    if (model_is_full || !host->device->memory_limit)
        host_report(host, FINDING_INVALID_CALL, SEVERITY_WARNING,
                    "Check the size, and what the call returns.",
                    "%s could not allocate %s: the %s has %d GB.", call_name(host), size.text,
                    model->name, model->memory_gb);
    else
        host_report(host, FINDING_INVALID_CALL, SEVERITY_WARNING,
                    "Use a smaller problem, or raise the limit with `warpbook run --memory-limit`.",
                    "%s could not allocate %s: the simulator's limit is %s in all.",
                    call_name(host), size.text, limit.text);
    return cudaErrorMemoryAllocation;
}

/* Allocates and stores the pointer. `made`, which may be NULL, gets the block if there is one. */
static int allocate(Host *host, uint64_t result, MemoryKind kind, int gpu, uint64_t bytes,
                    Block **made)
{
    Block *block = bytes > 0 ? block_allocate(host, kind, gpu, bytes, NULL, 0) : NULL;
    if (GIVE(host, result, uint64_t, block ? block->address : 0) != cudaSuccess) {
        if (block)
            block_release(host, block);
        host_report(host, FINDING_INVALID_CALL, SEVERITY_ERROR,
                    "It needs the address of your pointer, so that it can set it: write &pointer.",
                    "%s cannot store its result at 0x%" PRIx64 ".", call_name(host), result);
        return cudaErrorInvalidValue;
    }
    if (made)
        *made = block;
    return block || bytes == 0 ? cudaSuccess : report_no_room(host, bytes);
}

int api_malloc(Host *host, const uint64_t *arg)
{
    return allocate(host, arg[0], MEMORY_DEVICE, host->thread->gpu, arg[1], NULL);
}

int api_malloc_host(Host *host, const uint64_t *arg)
{
    return allocate(host, arg[0], MEMORY_PINNED, host->thread->gpu, arg[1], NULL);
}

int api_malloc_managed(Host *host, const uint64_t *arg)
{
    enum { ATTACH_GLOBAL = 1, ATTACH_HOST = 2 };
    if ((unsigned)arg[2] != ATTACH_GLOBAL && (unsigned)arg[2] != ATTACH_HOST)
        return cudaErrorInvalidValue;
    return allocate(host, arg[0], MEMORY_MANAGED, host->thread->gpu, arg[1], NULL);
}

static uint64_t saturating_product(uint64_t a, uint64_t b)
{
    uint64_t product;
    return g_uint64_checked_mul(&product, a, b) ? product : UINT64_MAX;
}

static uint64_t pitch_of(uint64_t width)
{
    return round_up(MIN(width, INT64_MAX), PITCH_ALIGNMENT);
}

int api_malloc_pitch(Host *host, const uint64_t *arg)
{
    uint64_t pitch = pitch_of(arg[2]);
    int error = GIVE(host, arg[1], uint64_t, pitch);
    return error ? error
                 : api_malloc(host, (uint64_t[]){arg[0], saturating_product(pitch, arg[3])});
}

int api_malloc_3d(Host *host, const uint64_t *arg)
{
    uint64_t width = arg[1], height = arg[2], depth = arg[3];
    uint64_t pitched[] = {0, pitch_of(width), width, height}; /* a cudaPitchedPtr */
    uint64_t bytes = saturating_product(saturating_product(pitch_of(width), height), depth);
    int error = talk_give(host, arg[0], pitched, sizeof pitched);
    return error ? error : api_malloc(host, (uint64_t[]){arg[0], bytes});
}

/* To other streams, allocating or freeing in a stream is like writing all of the block. */
static void note_lifetime(Host *host, Stream *stream, Block *block)
{
    order_begin(host, stream, call_name(host));
    hazard_note(host, stream, block, (Access){.end = block->bytes, .writes = true});
}

static int allocate_in_stream(Host *host, const uint64_t *arg, int gpu, Stream *stream)
{
    Block *block = NULL;
    int error = allocate(host, arg[0], MEMORY_DEVICE, gpu, arg[1], &block);
    if (block)
        note_lifetime(host, stream, block);
    return error;
}

int api_malloc_async(Host *host, const uint64_t *arg)
{
    Stream *stream = stream_find(host, arg[2]);
    return stream ? allocate_in_stream(host, arg, stream->gpu, stream)
                  : cudaErrorInvalidResourceHandle;
}

int api_malloc_from_pool(Host *host, const uint64_t *arg)
{
    int gpu = (int)(arg[2] - FIRST_POOL);
    Stream *stream = stream_find(host, arg[3]);
    if (!stream)
        return cudaErrorInvalidResourceHandle;
    return is_gpu(host, gpu) ? allocate_in_stream(host, arg, gpu, stream) : cudaErrorInvalidValue;
}

int api_get_pool(Host *host, const uint64_t *arg)
{
    int gpu = (int)arg[1];
    return is_gpu(host, gpu) ? GIVE(host, arg[0], uint64_t, FIRST_POOL + gpu)
                             : cudaErrorInvalidDevice;
}

/* All the pools of a GPU are one. */
int api_create_pool(Host *host, const uint64_t *arg)
{
    struct {
        int type, handle_types, location_type, gpu;
    } properties;
    if (!talk_get(host, &properties, arg[1], sizeof properties))
        return cudaErrorInvalidValue;
    return api_get_pool(host, (uint64_t[]){arg[0], properties.gpu});
}

static const char *function_that_frees(MemoryKind kind)
{
    if (kind == MEMORY_PINNED)
        return "cudaFreeHost";
    return kind == MEMORY_REGISTERED ? "cudaHostUnregister" : "cudaFree";
}

/* The block that the call in hand may free; else it says why not. */
static Block *find_to_free(Host *host, uint64_t address, const char *function)
{
    const char *name = call_name(host);
    Block *block = block_find(host, address);
    if (!block) {
        host_report(host, FINDING_INVALID_CALL, SEVERITY_ERROR,
                    "Memory from malloc or new goes back to free or delete.",
                    "%s was given a pointer that no CUDA call allocated.", name);
        return NULL;
    }
    bool fits = g_str_equal(function, function_that_frees(block->kind));
    if (!block->freed && !block->name && address == block->address && fits)
        return block;
    g_autofree char *memory = block_describe(host, block);
    if (block->freed)
        host_report(host, FINDING_USE_AFTER_FREE, SEVERITY_ERROR,
                    "By now the address could belong to something else. Free each allocation once.",
                    "%s frees %s a second time: it was freed%s.", name, memory,
                    site_phrase(host, block->freed_at));
    else if (block->name)
        host_report(host, FINDING_INVALID_CALL, SEVERITY_ERROR, "Free only what you allocated.",
                    "%s was given %s, which this code does not own.", name, memory);
    else if (address != block->address)
        host_report(host, FINDING_INVALID_CALL, SEVERITY_ERROR,
                    "Pass the very pointer that the allocation gave.",
                    "%s was given a pointer %" PRIu64 " bytes into %s.", name,
                    address - block->address, memory);
    else
        host_report(host, FINDING_INVALID_CALL, SEVERITY_ERROR,
                    "Each kind of memory has its own function to free it.",
                    "%s was given %s, which needs %s.", name, memory,
                    function_that_frees(block->kind));
    return NULL;
}

/* Freeing waits for all work that could be using the memory. */
int api_free(Host *host, const uint64_t *arg)
{
    uint64_t address = arg[0];
    if (address == 0)
        return cudaSuccess;
    Block *block = find_to_free(host, address, call_name(host));
    if (!block)
        return cudaErrorInvalidValue;
    for (int gpu = 0; gpu < host->device->gpu_count; gpu++)
        if (block->view || gpu == block->gpu || has_peer_access(host, gpu, block->gpu))
            order_wait_gpu(host, gpu);
    block_release(host, block);
    return host->sticky;
}

int api_free_async(Host *host, const uint64_t *arg)
{
    Stream *stream = stream_find(host, arg[1]);
    if (!stream)
        return cudaErrorInvalidResourceHandle;
    if (arg[0] == 0)
        return cudaSuccess;
    Block *block = find_to_free(host, arg[0], "cudaFree");
    if (!block)
        return cudaErrorInvalidValue;
    note_lifetime(host, stream, block);
    block_release(host, block);
    return cudaSuccess;
}

int api_host_register(Host *host, const uint64_t *arg)
{
    uint64_t address = arg[0], bytes = arg[1], end;
    if (address == 0 || bytes == 0 || !g_uint64_checked_add(&end, address, bytes))
        return cudaErrorInvalidValue;
    Block *block = block_before(host, end - 1);
    if (!block || block->address + block->bytes <= address) {
        bool in_arena =
            end > (uint64_t)host->arena && address < (uint64_t)host->arena + ARENA_BYTES;
        return !in_arena && block_register(host, address, bytes) ? cudaSuccess
                                                                 : cudaErrorInvalidValue;
    }
    if (block->kind == MEMORY_REGISTERED || block->pinned_later)
        return cudaErrorHostMemoryAlreadyRegistered;
    if (block->kind != MEMORY_PAGEABLE || end > block->address + block->bytes ||
        !block_pin(host, block))
        return cudaErrorInvalidValue;
    block->kind = MEMORY_PINNED;
    block->pinned_later = true;
    return cudaSuccess;
}

int api_host_unregister(Host *host, const uint64_t *arg)
{
    Block *block = block_find(host, arg[0]);
    if (block_is_pageable(block))
        return cudaErrorHostMemoryNotRegistered;
    if (!block->pinned_later)
        return api_free(host, arg);
    int error = order_wait_all(host);
    block_unpin(host, block);
    block->kind = MEMORY_PAGEABLE;
    block->pinned_later = false;
    return error;
}

int api_host_device_pointer(Host *host, const uint64_t *arg)
{
    Block *block = block_find(host, arg[1]);
    if (block_is_pageable(block) || !block->view)
        return cudaErrorInvalidValue;
    return GIVE(host, arg[0], uint64_t, block_device_address(block) + arg[1] - block->address);
}

int api_pointer_attributes(Host *host, const uint64_t *arg)
{
    enum { UNREGISTERED, HOST, DEVICE, MANAGED, NO_DEVICE = -2 };
    struct {
        int type, gpu;
        uint64_t on_device, on_host;
    } attributes = {UNREGISTERED, NO_DEVICE, 0, arg[1]};
    Block *block = block_find(host, arg[1]);
    if (!block_is_pageable(block) && !block->freed) {
        attributes.type = block->holders ? MANAGED : block->view ? HOST : DEVICE;
        attributes.gpu = block->gpu;
        attributes.on_device = block_device_address(block) + arg[1] - block->address;
        attributes.on_host = block->view ? arg[1] : 0;
    }
    return talk_give(host, arg[0], &attributes, sizeof attributes);
}
