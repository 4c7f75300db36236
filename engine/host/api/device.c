/* Calls about devices, errors and peers. */
#include "engine/host/state.h"

/* For hints that change nothing that the simulator shows. */
int api_accept(G_GNUC_UNUSED Host *host, G_GNUC_UNUSED const uint64_t *arg)
{
    return cudaSuccess;
}

int api_get_zero(Host *host, const uint64_t *arg)
{
    return GIVE(host, arg[0], int, 0);
}

int api_peek_last_error(Host *host, G_GNUC_UNUSED const uint64_t *arg)
{
    return host->thread->last_error;
}

int api_get_last_error(Host *host, const uint64_t *arg)
{
    int error = api_peek_last_error(host, arg);
    host->thread->last_error = cudaSuccess;
    return error;
}

int api_get_version(Host *host, const uint64_t *arg)
{
    return GIVE(host, arg[0], int, host->request->program->cuda_version);
}

int api_get_device_count(Host *host, const uint64_t *arg)
{
    return GIVE(host, arg[0], int, host->device->gpu_count);
}

int api_get_device(Host *host, const uint64_t *arg)
{
    return GIVE(host, arg[0], int, host->thread->gpu);
}

int api_set_device(Host *host, const uint64_t *arg)
{
    int gpu = (int)arg[0], count = host->device->gpu_count;
    if (is_gpu(host, gpu)) {
        host->thread->gpu = gpu;
        return cudaSuccess;
    }
    host_report(host, FINDING_INVALID_CALL, SEVERITY_WARNING,
                "The current device stays as it was. Ask cudaGetDeviceCount first; "
                "--device sim:h100x2 and the like simulate several GPUs.",
                "cudaSetDevice(%d) failed: this machine has %d GPU%s, numbered from 0.", gpu, count,
                count == 1 ? "" : "s");
    return cudaErrorInvalidDevice;
}

int api_set_device_flags(Host *host, const uint64_t *arg)
{
    enum { KNOWN_FLAGS = 0xff };
    if ((unsigned)arg[0] > KNOWN_FLAGS)
        return cudaErrorInvalidValue;
    host->gpus[host->thread->gpu].flags = (unsigned)arg[0];
    return cudaSuccess;
}

int api_get_device_flags(Host *host, const uint64_t *arg)
{
    enum { MAP_HOST = 8 }; /* always on */
    return GIVE(host, arg[0], unsigned, host->gpus[host->thread->gpu].flags | MAP_HOST);
}

int api_device_synchronize(Host *host, G_GNUC_UNUSED const uint64_t *arg)
{
    return order_wait_gpu(host, host->thread->gpu);
}

int api_set_limit(Host *host, const uint64_t *arg)
{
    if ((unsigned)arg[0] >= LIMIT_KINDS)
        return cudaErrorUnsupportedLimit;
    host->gpus[host->thread->gpu].limits[(unsigned)arg[0]] = arg[1];
    return cudaSuccess;
}

int api_get_limit(Host *host, const uint64_t *arg)
{
    /* Stack, printf buffer, heap, two for nested launches, L2 fetch size, persisting L2. */
    static const uint64_t defaults[LIMIT_KINDS] = {1024, 1 << 20, 8 << 20, 2, 2048, 64, 0};
    unsigned limit = (unsigned)arg[1];
    if (limit >= LIMIT_KINDS)
        return cudaErrorUnsupportedLimit;
    uint64_t value = host->gpus[host->thread->gpu].limits[limit];
    return GIVE(host, arg[0], uint64_t, value ? value : defaults[limit]);
}

static bool can_access(const Host *host, int gpu, int peer)
{
    return host->device->can_reach_peer(host->device, gpu, peer);
}

static void set_access(Host *host, int gpu, int peer, bool allowed)
{
    host->device->set_peer_access(host->device, gpu, peer, allowed);
    host->gpus[gpu].peers = (host->gpus[gpu].peers & ~(1 << peer)) | allowed << peer;
}

void peers_reset(Host *host, int gpu)
{
    for (int peer = 0; peer < host->device->gpu_count; peer++)
        if (has_peer_access(host, gpu, peer))
            set_access(host, gpu, peer, false);
}

int api_can_access_peer(Host *host, const uint64_t *arg)
{
    int gpu = (int)arg[1], peer = (int)arg[2];
    if (!is_gpu(host, gpu) || !is_gpu(host, peer))
        return cudaErrorInvalidDevice;
    return GIVE(host, arg[0], int, can_access(host, gpu, peer));
}

int api_get_peer_attribute(Host *host, const uint64_t *arg)
{
    enum { PERFORMANCE_RANK = 1, ACCESS = 2, NATIVE_ATOMICS = 3, ARRAY_ACCESS = 4 };
    int attribute = (int)arg[1], gpu = (int)arg[2], peer = (int)arg[3];
    if (!is_gpu(host, gpu) || !is_gpu(host, peer) || gpu == peer)
        return cudaErrorInvalidDevice;
    bool nvlink = host->interconnect != INTERCONNECT_PCIE;
    switch (attribute) {
    case PERFORMANCE_RANK: return GIVE(host, arg[0], int, 0);
    case NATIVE_ATOMICS: return GIVE(host, arg[0], int, nvlink);
    case ACCESS:
    case ARRAY_ACCESS: return GIVE(host, arg[0], int, can_access(host, gpu, peer));
    default: return cudaErrorInvalidValue;
    }
}

int api_enable_peer(Host *host, const uint64_t *arg)
{
    int gpu = host->thread->gpu, peer = (int)arg[0];
    if (!is_gpu(host, peer))
        return cudaErrorInvalidDevice;
    if ((unsigned)arg[1] != 0)
        return cudaErrorInvalidValue;
    if (!can_access(host, gpu, peer))
        return cudaErrorPeerAccessUnsupported;
    if (has_peer_access(host, gpu, peer))
        return cudaErrorPeerAccessAlreadyEnabled;
    set_access(host, gpu, peer, true);
    return cudaSuccess;
}

int api_disable_peer(Host *host, const uint64_t *arg)
{
    int gpu = host->thread->gpu, peer = (int)arg[0];
    if (!is_gpu(host, peer))
        return cudaErrorInvalidDevice;
    if (!has_peer_access(host, gpu, peer))
        return cudaErrorPeerAccessNotEnabled;
    set_access(host, gpu, peer, false);
    return cudaSuccess;
}

/* Opening a pool to another GPU opens all of its owner's memory. */
int api_set_pool_access(Host *host, const uint64_t *arg)
{
    struct {
        int location_type, gpu, flags;
    } entries[MAX_GPUS];
    int owner = (int)(arg[0] - FIRST_POOL);
    if (!is_gpu(host, owner) || arg[2] > MAX_GPUS ||
        !talk_get(host, entries, arg[1], arg[2] * sizeof *entries))
        return cudaErrorInvalidValue;
    for (uint64_t i = 0; i < arg[2]; i++) {
        int gpu = entries[i].gpu;
        if (!is_gpu(host, gpu) || (gpu != owner && !can_access(host, gpu, owner)))
            return cudaErrorInvalidDevice;
        if (gpu != owner && has_peer_access(host, gpu, owner) != (entries[i].flags != 0))
            set_access(host, gpu, owner, entries[i].flags != 0);
    }
    return cudaSuccess;
}

/* A fault stays: only a new process can use the GPU again. */
int api_reset(Host *host, G_GNUC_UNUSED const uint64_t *arg)
{
    int gpu = host->thread->gpu;
    if (order_wait_gpu(host, gpu) != cudaSuccess)
        host->sticky = cudaErrorDevicesUnavailable;
    g_autoptr(GPtrArray) live = blocks_live(host);
    for (guint i = 0; i < live->len; i++) {
        Block *block = live->pdata[i];
        if (block->gpu == gpu && !block->name)
            block_release(host, block);
    }
    peers_reset(host, gpu);
    return cudaSuccess;
}
