/* Copies and fills. Whether one makes the host wait follows the runtime's documented rules: it
 * depends on the kinds of memory as much as on the word Async. */
#include "engine/host/api/region.h"

static const char *const direction_names[] = {"cudaMemcpyHostToHost", "cudaMemcpyHostToDevice",
                                              "cudaMemcpyDeviceToHost", "cudaMemcpyDeviceToDevice"};

static bool call_is_async(const Host *host)
{
    return g_str_has_suffix(call_name(host), "Async");
}

static Direction direction_between(const Block *to, const Block *from)
{
    return (block_is_on_device(from) ? DEVICE_TO_HOST : 0) +
           (block_is_on_device(to) ? HOST_TO_DEVICE : 0);
}

/* The runtime goes by the addresses, and refuses only pageable memory that is called a device's. */
static bool check_direction(Host *host, const Region *to, const Region *from, Direction stated)
{
    bool bad_target = (stated & HOST_TO_DEVICE) && block_is_pageable(to->block);
    bool bad_source = (stated & DEVICE_TO_HOST) && block_is_pageable(from->block);
    if (stated == INFERRED || (!bad_target && !bad_source))
        return true;
    host_report(host, FINDING_INVALID_CALL, SEVERITY_ERROR,
                "Nothing was copied. The destination comes first, then the source, and the "
                "direction must agree with them.",
                "%s was told %s, but its %s is host memory; the pointers make it %s.",
                call_name(host), direction_names[stated], bad_target ? "destination" : "source",
                direction_names[direction_between(to->block, from->block)]);
    return false;
}

static Transfer transfer_between(const Host *host, const Region *to, const Region *from)
{
    Transfer transfer = {block_place(from->block, from->address),
                         block_place(to->block, to->address), to->width * to->rows, PACE_DIRECT};
    if (block_is_pageable(to->block) || block_is_pageable(from->block))
        transfer.pace = PACE_PAGEABLE;
    else if (transfer.from != PLACE_HOST && transfer.to != PLACE_HOST &&
             transfer.from != transfer.to && !has_peer_access(host, transfer.from, transfer.to) &&
             !has_peer_access(host, transfer.to, transfer.from))
        transfer.pace = PACE_STAGED;
    return transfer;
}

static void schedule_transfer(Host *host, Stream *stream, ActivityKind kind, Transfer transfer,
                              double measured_seconds)
{
    Work work = {.activity = {.kind = kind,
                              .launch = -1,
                              .from = transfer.from,
                              .to = transfer.to,
                              .bytes = transfer.bytes,
                              .pageable = transfer.pace == PACE_PAGEABLE,
                              .staged = transfer.pace == PACE_STAGED},
                 .measured = device_measures_time(host->device)};
    work.seconds = work.measured ? measured_seconds : 0;
    work_add_transfer(&work, transfer);
    order_schedule(host, stream, &work);
}

static int wait_for_copy(Host *host, Stream *stream, const Region *to, const Region *from,
                         bool async)
{
    bool on_devices = block_is_on_device(to->block) && block_is_on_device(from->block);
    if (block_is_pageable(to->block) || (!async && !on_devices))
        return order_wait(host, &stream->moment);
    /* The host is busy until it has handed over the last byte, but has waited for nothing. */
    if (block_is_pageable(from->block))
        host->now.time = stream->moment.time;
    return cudaSuccess;
}

int copy_regions(Host *host, Region to, Region from, int direction, uint64_t handle, bool async)
{
    if (direction < HOST_TO_HOST || direction > INFERRED)
        return cudaErrorInvalidMemcpyDirection;
    if (to.width == 0 || to.rows == 0)
        return cudaSuccess;
    if (to.rows > 1 && (to.pitch < to.width || from.pitch < from.width))
        return cudaErrorInvalidPitchValue;
    Stream *stream = stream_find(host, handle);
    if (!stream)
        return cudaErrorInvalidResourceHandle;
    if (!region_resolve(host, &from, "reads") || !region_resolve(host, &to, "writes") ||
        !check_direction(host, &to, &from, direction))
        return cudaErrorInvalidValue;

    if (to.block && to.block->holders)
        migrate_populate(host, to.block, region_access(&to, true), stream->gpu);

    /* Without a stream, a copy between GPUs takes its turn with all the work of both. */
    Transfer transfer = transfer_between(host, &to, &from);
    int gpus[] = {transfer.from, transfer.to, stream->gpu};
    bool fences = !async && direction_between(to.block, from.block) == DEVICE_TO_DEVICE &&
                  (transfer.from != stream->gpu || transfer.to != stream->gpu);
    for (size_t i = 0; fences && i < G_N_ELEMENTS(gpus); i++)
        order_join_gpu(host, &stream->moment, gpus[i]);
    order_begin(host, stream, call_name(host));

    if (!host->fault) {
        region_note(host, stream, &from, false);
        region_note(host, stream, &to, true);
        if (!block_is_on_device(to.block))
            region_check_written(host, &from);
        double seconds = 0;
        int error = host->request->idle == IDLE_KERNELS_AND_COPIES
                        ? cudaSuccess
                        : region_copy(host, &to, &from, &seconds);
        if (error)
            return error;
        schedule_transfer(host, stream, ACTIVITY_COPY, transfer, seconds);
    }
    for (size_t i = 0; fences && i < G_N_ELEMENTS(gpus); i++)
        moment_join(&host->gpus[gpus[i]].fence, &stream->moment);
    return wait_for_copy(host, stream, &to, &from, async);
}

static int copy_bytes(Host *host, uint64_t to, uint64_t from, uint64_t bytes, int direction,
                      uint64_t stream)
{
    return copy_regions(host, (Region){to, bytes, bytes, 1, NULL},
                        (Region){from, bytes, bytes, 1, NULL}, direction, stream,
                        call_is_async(host));
}

int api_copy(Host *host, const uint64_t *arg)
{
    return copy_bytes(host, arg[0], arg[1], arg[2], (int)arg[3], arg[4]);
}

int api_copy_2d(Host *host, const uint64_t *arg)
{
    uint64_t width = arg[4], rows = arg[5];
    return copy_regions(host, (Region){arg[0], arg[1], width, rows, NULL},
                        (Region){arg[2], arg[3], width, rows, NULL}, (int)arg[6], arg[7],
                        call_is_async(host));
}

/* One end of a cudaMemcpy3DParms. */
typedef struct {
    uint64_t array, x, y, z, address, pitch, width, height;
} Volume;

enum { MAX_SLICES = 1 << 16 };

static Region slice_of(const Volume *v, uint64_t slice, uint64_t width, uint64_t rows)
{
    uint64_t row = (v->z + slice) * v->height + v->y;
    return (Region){v->address + row * v->pitch + v->x, v->pitch, width, rows, NULL};
}

int api_copy_3d(Host *host, const uint64_t *arg)
{
    struct {
        Volume from, to;
        uint64_t width, height, depth;
        int direction;
    } p;
    if (!talk_get(host, &p, arg[0], sizeof p) || p.from.array || p.to.array || p.depth > MAX_SLICES)
        return cudaErrorInvalidValue;
    int error = cudaSuccess;
    for (uint64_t slice = 0; slice < p.depth && !error; slice++)
        error = copy_regions(host, slice_of(&p.to, slice, p.width, p.height),
                             slice_of(&p.from, slice, p.width, p.height), p.direction, arg[1],
                             call_is_async(host));
    return error;
}

static bool check_owner(Host *host, uint64_t address, int gpu, const char *role)
{
    Block *block = block_find(host, address);
    if (!block_is_on_device(block) || block->gpu == gpu)
        return true;
    g_autofree char *memory = block_describe(host, block);
    host_report(host, FINDING_WRONG_DEVICE, SEVERITY_ERROR,
                "Memory belongs to the GPU that was current when it was allocated. Each pointer "
                "is followed by the number of that GPU.",
                "%s was told that its %s is on GPU %d, but it is %s.", call_name(host), role, gpu,
                memory);
    return false;
}

int api_copy_peer(Host *host, const uint64_t *arg)
{
    int to_gpu = (int)arg[1], from_gpu = (int)arg[3];
    if (!is_gpu(host, to_gpu) || !is_gpu(host, from_gpu))
        return cudaErrorInvalidDevice;
    if (!check_owner(host, arg[0], to_gpu, "destination") ||
        !check_owner(host, arg[2], from_gpu, "source"))
        return cudaErrorInvalidValue;
    return copy_bytes(host, arg[0], arg[2], arg[4], DEVICE_TO_DEVICE, arg[5]);
}

/* The current GPU's copy of a variable, from the address that host code has for it. */
static Block *find_symbol(Host *host, uint64_t symbol)
{
    const Variable *variable = g_hash_table_lookup(host->symbols, GSIZE_TO_POINTER(symbol));
    if (variable)
        return variable->managed ? variable->managed
                                 : block_find(host, variable->addresses[host->thread->gpu]);
    host_report(host, FINDING_INVALID_CALL, SEVERITY_ERROR,
                "Pass the __device__ or __constant__ variable itself: no &, no index and no "
                "quotation marks.",
                "%s was given something that is not a device variable.", call_name(host));
    return NULL;
}

static int copy_symbol(Host *host, const uint64_t *arg, bool to_symbol)
{
    uint64_t bytes = arg[2], offset = arg[3], other = arg[to_symbol];
    int direction = (int)arg[4];
    Block *block = find_symbol(host, arg[!to_symbol]);
    if (!block)
        return cudaErrorInvalidSymbol;
    if (direction != INFERRED && !(direction & (to_symbol ? HOST_TO_DEVICE : DEVICE_TO_HOST)))
        return cudaErrorInvalidMemcpyDirection;
    if (offset > block->bytes)
        return cudaErrorInvalidValue;
    uint64_t address = block->address + offset;
    return copy_bytes(host, to_symbol ? address : other, to_symbol ? other : address, bytes,
                      direction, arg[5]);
}

int api_copy_to_symbol(Host *host, const uint64_t *arg)
{
    return copy_symbol(host, arg, true);
}

int api_copy_from_symbol(Host *host, const uint64_t *arg)
{
    return copy_symbol(host, arg, false);
}

int api_symbol_address(Host *host, const uint64_t *arg)
{
    Block *block = find_symbol(host, arg[1]);
    return block ? GIVE(host, arg[0], uint64_t, block->address) : cudaErrorInvalidSymbol;
}

int api_symbol_size(Host *host, const uint64_t *arg)
{
    Block *block = find_symbol(host, arg[1]);
    return block ? GIVE(host, arg[0], uint64_t, block->bytes) : cudaErrorInvalidSymbol;
}

static int fill(Host *host, Region region, uint8_t value, uint64_t handle)
{
    if (region.width == 0 || region.rows == 0)
        return cudaSuccess;
    Stream *stream = stream_find(host, handle);
    if (!stream)
        return cudaErrorInvalidResourceHandle;
    if ((region.rows > 1 && region.pitch < region.width) ||
        !region_resolve(host, &region, "writes"))
        return cudaErrorInvalidValue;
    if (block_is_pageable(region.block)) {
        host_report(host, FINDING_INVALID_CALL, SEVERITY_ERROR, "For host memory, use memset.",
                    "%s was given ordinary host memory.", call_name(host));
        return cudaErrorInvalidValue;
    }
    if (region.block->holders)
        migrate_populate(host, region.block, region_access(&region, true), stream->gpu);
    order_begin(host, stream, call_name(host));
    region_note(host, stream, &region, true);
    int64_t start = g_get_monotonic_time();
    int error = host->fault ? cudaSuccess : region_fill(host, &region, value);
    int place = block_is_on_device(region.block) ? region.block->gpu : stream->gpu;
    schedule_transfer(host, stream, ACTIVITY_FILL,
                      (Transfer){place, place, region.width * region.rows, PACE_DIRECT},
                      seconds_since(start));
    bool waits = !call_is_async(host) && region.block->view;
    return error || !waits ? error : order_wait(host, &stream->moment);
}

int api_fill(Host *host, const uint64_t *arg)
{
    return fill(host, (Region){arg[0], arg[2], arg[2], 1, NULL}, arg[1], arg[3]);
}

int api_fill_2d(Host *host, const uint64_t *arg)
{
    return fill(host, (Region){arg[0], arg[1], arg[3], arg[4], NULL}, arg[2], arg[5]);
}

int api_fill_3d(Host *host, const uint64_t *arg)
{
    Volume volume = {.address = arg[0], .pitch = arg[1], .height = arg[2]};
    uint64_t width = arg[4], height = arg[5], depth = arg[6];
    int error = depth > MAX_SLICES ? cudaErrorInvalidValue : cudaSuccess;
    for (uint64_t slice = 0; slice < depth && !error; slice++)
        error = fill(host, slice_of(&volume, slice, width, height), arg[3], arg[7]);
    return error;
}
