#include "engine/sim/machine/cluster.h"

struct Cluster {
    Block *members[MAX_CLUSTER_BLOCKS]; /* NULL once finished */
    uint32_t running;
};

Dim3 cluster_shape(const Launch *launch, const DecodedKernel *kernel)
{
    const uint32_t *declared = kernel_entry(kernel)->ptx->cluster;
    Dim3 shape =
        launch->cluster.x ? launch->cluster : (Dim3){declared[0], declared[1], declared[2]};
    return (Dim3){MAX(shape.x, 1), MAX(shape.y, 1), MAX(shape.z, 1)};
}

static const GridPlan *plan_of_block(const Block *block)
{
    return plan_of(block->warps);
}

Dim3 cluster_count(const GridPlan *plan)
{
    Dim3 grid = plan->launch->grid, shape = plan->cluster;
    return (Dim3){grid.x / shape.x, grid.y / shape.y, grid.z / shape.z};
}

Dim3 cluster_index(const Block *block)
{
    Dim3 at = block->position, shape = plan_of_block(block)->cluster;
    return (Dim3){at.x / shape.x, at.y / shape.y, at.z / shape.z};
}

Dim3 cluster_position(const Block *block)
{
    Dim3 at = block->position, shape = plan_of_block(block)->cluster;
    return (Dim3){at.x % shape.x, at.y % shape.y, at.z % shape.z};
}

static uint32_t index_in(Dim3 shape, Dim3 at)
{
    return (at.z * shape.y + at.y) * shape.x + at.x;
}

uint32_t cluster_rank(const Block *block)
{
    return index_in(plan_of_block(block)->cluster, cluster_position(block));
}

uint32_t cluster_block_index(const GridPlan *plan, uint32_t sequence)
{
    Dim3 shape = plan->cluster;
    if (plan->cluster_blocks == 1)
        return sequence;
    Dim3 outer = dim3_position(cluster_count(plan), sequence / plan->cluster_blocks);
    Dim3 inner = dim3_position(shape, sequence % plan->cluster_blocks);
    return index_in(plan->launch->grid,
                    (Dim3){outer.x * shape.x + inner.x, outer.y * shape.y + inner.y,
                           outer.z * shape.z + inner.z});
}

void cluster_form(Block *const *blocks, uint32_t count)
{
    Cluster *cluster = g_new0(Cluster, 1);
    cluster->running = count;
    for (uint32_t rank = 0; rank < count; rank++) {
        cluster->members[rank] = blocks[rank];
        blocks[rank]->cluster = cluster;
    }
}

void cluster_leave(Block *block)
{
    Cluster *cluster = g_steal_pointer(&block->cluster);
    cluster->members[cluster_rank(block)] = NULL;
    if (--cluster->running == 0)
        g_free(cluster);
}

Block *cluster_peer(const Warp *warp, uint32_t rank)
{
    return warp->block->cluster ? warp->block->cluster->members[rank] : warp->block;
}

Block *cluster_member(Warp *warp, const Instruction *in, uint32_t lane, uint32_t rank)
{
    uint32_t count = plan_of(warp)->cluster_blocks;
    if (rank < count && cluster_peer(warp, rank))
        return cluster_peer(warp, rank);
    if (rank >= count)
        mistake_halt(
            warp, DEVICE_ILLEGAL_ADDRESS,
            (Mistake){.kind = MISTAKE_NO_SUCH_RANK, .in = in, .lanes = 1U << lane, .number = rank});
    else
        mistake_announce(warp, (Mistake){.kind = MISTAKE_FINISHED_RANK,
                                         .in = in,
                                         .lanes = 1U << lane,
                                         .number = rank});
    return NULL;
}

Block *cluster_resolve(Warp *warp, const Instruction *in, uint32_t lane, uint32_t *address)
{
    uint32_t window = *address >> CLUSTER_RANK_SHIFT;
    *address = cluster_offset(*address);
    return window ? cluster_member(warp, in, lane, window - 1) : warp->block;
}

static void access_lane(Warp *warp, Request *request, uint32_t lane, uint8_t *at)
{
    if (request->detail->flags & ACCESS_ATOMIC)
        request_apply_atomic_lane(warp, request, lane, at);
    else if (request->detail->flags & ACCESS_WRITES)
        request_store_lane(request, lane, at);
    else
        request_load_lane(request, lane, at);
}

bool cluster_access(Warp *warp, Request *request, uint32_t lane, uint32_t address)
{
    const MemoryDetail *detail = request->detail;
    uint32_t window = address >> CLUSTER_RANK_SHIFT;
    bool names_a_rank = window >= 1 && window <= MAX_CLUSTER_BLOCKS;
    bool is_wild_index = !warp->block->cluster && detail->variable >= 0;
    if (!names_a_rank || is_wild_index)
        return false;
    Block *block = cluster_resolve(warp, request->in, request_lane(request, lane), &address);
    if (!block) {
        _Alignas(16) uint8_t lost[4 * sizeof(uint64_t)] = {0}; /* a finished block's memory */
        g_assert(detail->width <= sizeof lost);
        access_lane(warp, request, lane, lost);
        return true;
    }
    if (address % detail->width || address + detail->width > block->shared.bytes) {
        access_refuse_shared(warp, request, lane, address);
        return true;
    }
    access_lane(warp, request, lane, block->shared.data + address);
    warp->runner->changes += (detail->flags & ACCESS_WRITES) != 0;
    ANNOUNCE(warp->runner, remote_access,
             &(RemoteAccessEvent){warp, request, block, address, lane});
    return true;
}
