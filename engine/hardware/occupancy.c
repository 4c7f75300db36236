#include "engine/hardware/occupancy.h"

#include "engine/base/numbers.h"

#include <limits.h>

enum { WARP_REGISTER_UNIT = 256 };

static int blocks_by_registers(int block_warps, int registers)
{
    if (registers <= 0)
        return INT_MAX;
    if (registers > MAX_THREAD_REGISTERS)
        return 0;
    /* Each scheduler owns a quarter of the register file, and a warp cannot span two. */
    int per_warp = (int)round_up(registers * WARP_SIZE, WARP_REGISTER_UNIT);
    int warps = REGISTERS_PER_SM / SCHEDULERS_PER_SM / per_warp * SCHEDULERS_PER_SM;
    return warps / block_warps;
}

static int blocks_by_shared(const GpuModel *model, int shared_bytes)
{
    if (shared_bytes > model->shared_kb_per_block * 1024)
        return 0;
    int per_block =
        (int)round_up(shared_bytes + model->shared_reserved_bytes, model->shared_unit_bytes);
    return per_block > 0 ? model->shared_kb_per_sm * 1024 / per_block : INT_MAX;
}

Occupancy occupancy_of(const GpuModel *model, int block_threads, int registers, int shared_bytes)
{
    Occupancy result = {.max_warps = model->threads_per_sm / WARP_SIZE};
    if (block_threads < 1 || block_threads > MAX_BLOCK_THREADS)
        return result;
    int block_warps = (int)divide_up(block_threads, WARP_SIZE);
    result.blocks_by[LIMIT_WARPS] = result.max_warps / block_warps;
    result.blocks_by[LIMIT_REGISTERS] = blocks_by_registers(block_warps, registers);
    result.blocks_by[LIMIT_SHARED] = blocks_by_shared(model, shared_bytes);
    result.blocks_by[LIMIT_BLOCKS] = model->blocks_per_sm;
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++)
        if (result.blocks_by[limit] < result.blocks_by[result.limit])
            result.limit = limit;
    result.blocks = result.blocks_by[result.limit];
    result.warps = result.blocks * block_warps;
    return result;
}

const char *occupancy_limit_name(Limit limit)
{
    static const char *const names[] = {"warps", "registers", "shared memory", "blocks"};
    return names[limit];
}
