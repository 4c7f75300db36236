/* Bulk copies, which one thread starts: of a stretch of bytes, or of a box of a tensor (TMA).
 * Either is cut into chunks of 16 bytes, and 32 of those at a time go through the usual path as
 * if they were a warp's lanes. */
#include "engine/base/numbers.h"
#include "engine/sim/async/mbarrier.h"
#include "engine/sim/async/tensor_map.h"
#include "engine/sim/machine/cluster.h"
#include "engine/sim/ops/ops.h"

enum { CHUNK_BYTES = 16, CHUNK_WORDS = 4, TILE_ALIGNMENT = 128, NO_REDUCTION = -1 };

/* What out-of-bounds elements read as, when the map asks for NaN. */
#define NAN_FILL 0x7ff77ff7U

typedef struct {
    Operand base;
    MemoryDetail detail;
} Address;

typedef struct {
    bool stores;
    int rank; /* 0 for a stretch of bytes */
    int reduction;
    Address global, shared, mbarrier; /* for a tensor, `global` is its map */
    Operand bytes, corner[TENSOR_MAP_MAX_RANK];
    bool multicasts;
    Operand receivers;
} BulkCopy;

/* A copy under way, to or from the shared memory of one block. */
typedef struct {
    Warp *warp;
    const Instruction *origin;
    Instruction operation; /* of a reduction */
    const BulkCopy *copy;
    uint32_t lane;
    Block *block;
    int variable; /* the shared one that it must stay within */
    uint8_t element_bytes;
    uint32_t fill;
    bool rounds_to_tf32;
    uint32_t moved; /* bytes */

    /* The chunks gathered so far, and how many bytes of each lie inside the tensor. */
    uint32_t count;
    Plane global[2], shared, inside;
} Mover;

static uint64_t address_value(const Warp *warp, const Address *address, uint32_t lane)
{
    const Plane *base = planes_of(warp, address->base);
    bool is_short =
        address->detail.space == PTX_SPACE_SHARED || address->detail.space == PTX_SPACE_PARAM;
    uint64_t value =
        (is_short ? base->lane[lane] : wide_value(base, lane)) + (uint64_t)address->detail.offset;
    return address->detail.space == PTX_SPACE_PARAM ? value | (uint64_t)WINDOW_PARAM << 32 : value;
}

static void perform(Mover *mover, MemoryDetail detail, uint32_t mask, Plane *words)
{
    detail.flags |= ACCESS_UNCOUNTED | ACCESS_BULK;
    detail.element_bytes = mover->element_bytes;
    Request request = {.in = mover->origin,
                       .detail = &detail,
                       .address = detail.space == PTX_SPACE_SHARED ? &mover->shared : mover->global,
                       .mask = mask,
                       .words = words,
                       .bulk_lane = mover->lane,
                       .operation = &mover->operation};
    if (mask && !mover->warp->runner->stopped)
        mover->warp->runner->kernel->access->perform(mover->warp, &request);
}

/* Moves the element at `offset` of each chunk in `mask` to or from global memory. */
static void move_elements(Mover *mover, MemoryDetail detail, uint32_t mask, uint32_t offset,
                          Plane *words)
{
    Plane element[4] = {0};
    uint32_t shift = offset % 4 * 8, bits = UINT32_MAX >> 8 * (4 - MIN(mover->element_bytes, 4));
    detail.width = mover->element_bytes;
    detail.offset = offset;
    for (uint32_t i = 0; i * 4 < detail.width; i++)
        FOR_LANES (lane)
            element[i].lane[lane] = words[offset / 4 + i].lane[lane] >> shift;
    perform(mover, detail, mask, element);
    for (uint32_t i = 0; !mover->copy->stores && i * 4 < detail.width; i++)
        FOR_ACTIVE_LANES (lane, mask) {
            uint32_t *word = &words[offset / 4 + i].lane[lane];
            *word = (*word & ~(bits << shift)) | (element[i].lane[lane] & bits) << shift;
        }
}

/* A reduction goes element by element, and so does a chunk across the tensor's edge. */
static void move_global(Mover *mover, uint32_t mask, Plane *words)
{
    bool reduces = mover->copy->reduction != NO_REDUCTION;
    MemoryDetail detail = {.space = PTX_SPACE_GLOBAL,
                           .flags = (mover->copy->stores ? ACCESS_WRITES : 0) |
                                    (reduces ? ACCESS_STRONG | ACCESS_ATOMIC : 0),
                           .width = CHUNK_BYTES};
    uint32_t whole = reduces ? 0 : mask & lanes_matching(&mover->inside, CHUNK_BYTES, UINT32_MAX);
    perform(mover, detail, whole, words);
    mask &= ~whole;
    for (uint32_t offset = 0; offset < CHUNK_BYTES; offset += mover->element_bytes) {
        mask &= ~lanes_matching(&mover->inside, offset, UINT32_MAX);
        if (mask)
            move_elements(mover, detail, mask, offset, words);
    }
}

static void move_shared(Mover *mover, uint32_t mask, Plane *words)
{
    bool writes = !mover->copy->stores, is_own = mover->block == mover->warp->block;
    uint32_t window = is_own ? 0 : cluster_window(mover->block);
    /* What a store clips at the tensor's edge goes nowhere, so it need not have been written. */
    if (!writes)
        mask &= ~lanes_matching(&mover->inside, 0, UINT32_MAX);
    FOR_LANES (lane)
        mover->shared.lane[lane] |= window;
    perform(mover,
            (MemoryDetail){.space = PTX_SPACE_SHARED,
                           .flags = writes ? ACCESS_WRITES : 0,
                           .width = CHUNK_BYTES,
                           .variable = (int16_t)(is_own ? mover->variable : NO_VARIABLE)},
            mask, words);
    FOR_LANES (lane)
        mover->shared.lane[lane] &= ~window;
    ANNOUNCE(mover->warp->runner, async_span,
             &(AsyncSpanEvent){.warp = mover->warp,
                               .owner = mover->block,
                               .addresses = &mover->shared,
                               .lanes = mask,
                               .width = CHUNK_BYTES,
                               .writes = writes});
}

static void round_to_tf32(Plane *words)
{
    enum { DROPPED_BITS = 13 };
    for (int i = 0; i < CHUNK_WORDS; i++)
        FOR_LANES (lane)
            words[i].lane[lane] = minifloat_encode(&minifloat_tf32, float_of(words[i].lane[lane]),
                                                   ROUND_NEAREST_EVEN, false)
                                  << DROPPED_BITS;
}

static void flush(Mover *mover)
{
    if (mover->count == 0)
        return;
    uint32_t mask = ALL_LANES >> (WARP_SIZE - mover->count);
    Plane words[CHUNK_WORDS];
    for (int i = 0; i < CHUNK_WORDS; i++)
        plane_fill(&words[i], mover->fill);
    (mover->copy->stores ? move_shared : move_global)(mover, mask, words);
    if (mover->rounds_to_tf32)
        round_to_tf32(words);
    (mover->copy->stores ? move_global : move_shared)(mover, mask, words);
    mover->moved += mover->count * CHUNK_BYTES;
    mover->count = 0;
}

static void add_chunk(Mover *mover, uint64_t global, uint32_t shared, uint32_t inside)
{
    set_wide_value(mover->global, mover->count, global);
    mover->shared.lane[mover->count] = shared;
    mover->inside.lane[mover->count] = inside;
    if (++mover->count == WARP_SIZE)
        flush(mover);
}

static void move_stretch(Mover *mover, uint32_t shared)
{
    Warp *warp = mover->warp;
    uint64_t global = address_value(warp, &mover->copy->global, mover->lane);
    uint32_t bytes = planes_of(warp, mover->copy->bytes)->lane[mover->lane];
    if (bytes % CHUNK_BYTES)
        mistake_halt(warp, DEVICE_MISALIGNED_ADDRESS,
                     (Mistake){.kind = MISTAKE_BULK_SIZE,
                               .in = mover->origin,
                               .lanes = 1U << mover->lane,
                               .found = bytes});
    for (uint32_t at = 0; at < bytes && !warp->runner->stopped; at += CHUNK_BYTES)
        add_chunk(mover, global + at, shared + at, CHUNK_BYTES);
}

static int64_t corner_of(const Mover *mover, int dimension)
{
    return (int32_t)planes_of(mover->warp, mover->copy->corner[dimension])->lane[mover->lane];
}

/* Finds where the box's `row`th row starts, at column 0. False if it lies outside the tensor. */
static bool locate_row(const Mover *mover, const TensorMap *map, uint64_t row, uint64_t *address)
{
    *address = map->address;
    for (int i = 1; i < map->rank; i++) {
        uint64_t count = divide_up(map->box[i], map->steps[i]);
        uint64_t at = (uint64_t)corner_of(mover, i) + row % count * map->steps[i];
        if (at >= map->sizes[i])
            return false;
        *address += at * map->strides[i - 1];
        row /= count;
    }
    return true;
}

static void move_box(Mover *mover, const TensorMap *map, uint32_t shared)
{
    uint32_t row_bytes = (uint32_t)map->box[0] * map->element_bytes;
    int64_t left = corner_of(mover, 0) * map->element_bytes;
    int64_t width = (int64_t)map->sizes[0] * map->element_bytes;
    uint64_t rows = 1;
    for (int i = 1; i < map->rank; i++)
        rows *= divide_up(map->box[i], map->steps[i]);
    for (uint64_t row = 0; row < rows; row++, shared += MAX(row_bytes, map->swizzle_bytes)) {
        uint64_t start;
        bool is_inside = locate_row(mover, map, row, &start);
        for (uint32_t at = 0; at < row_bytes; at += CHUNK_BYTES) {
            int64_t x = left + at,
                    inside = is_inside && x >= 0 ? CLAMP(width - x, 0, CHUNK_BYTES) : 0;
            add_chunk(mover, start + (uint64_t)x, swizzled(shared + at, map->swizzle_bytes),
                      (uint32_t)inside);
        }
    }
}

/* False after reporting why the copy cannot be made. */
static bool open_tensor(Mover *mover, uint32_t shared, TensorMap *map)
{
    Warp *warp = mover->warp;
    const Instruction *in = mover->origin;
    uint32_t mask = 1U << mover->lane;
    uint64_t address = address_value(warp, &mover->copy->global, mover->lane);
    size_t available;
    const uint8_t *bytes = access_peek(warp, mover->lane, address, &available);
    if (available < TENSOR_MAP_BYTES || address >> 32 == WINDOW_LOCAL ||
        address >> 32 == WINDOW_SHARED || !tensor_map_decode(bytes, map))
        mistake_halt(warp, DEVICE_ILLEGAL_ADDRESS,
                     (Mistake){.kind = MISTAKE_NO_TENSOR_MAP, .in = in, .lanes = mask});
    else if (map->rank != mover->copy->rank)
        mistake_halt(warp, DEVICE_ILLEGAL_INSTRUCTION,
                     (Mistake){.kind = MISTAKE_TENSOR_RANK,
                               .in = in,
                               .lanes = mask,
                               .found = mover->copy->rank,
                               .expected = map->rank});
    else if (map->interleave || map->steps[0] != 1)
        mistake_halt(warp, DEVICE_ILLEGAL_INSTRUCTION,
                     (Mistake){.kind = MISTAKE_TENSOR_LAYOUT, .in = in, .lanes = mask});
    else if (shared % TILE_ALIGNMENT)
        mistake_halt(warp, DEVICE_MISALIGNED_ADDRESS,
                     (Mistake){.kind = MISTAKE_TILE_ALIGNMENT,
                               .in = in,
                               .lanes = mask,
                               .found = shared % TILE_ALIGNMENT});
    else if (corner_of(mover, 0) * map->element_bytes % CHUNK_BYTES)
        mistake_halt(warp, DEVICE_ILLEGAL_INSTRUCTION,
                     (Mistake){.kind = MISTAKE_TILE_COLUMN,
                               .in = in,
                               .lanes = mask,
                               .number = corner_of(mover, 0),
                               .found = map->element_bytes});
    return !warp->runner->stopped;
}

static void move_tensor(Mover *mover, uint32_t shared)
{
    TensorMap map = {0};
    if (!open_tensor(mover, shared, &map))
        return;
    bool is_tf32 = strcmp(tensor_map_type(&map), "tf32") == 0;
    mover->element_bytes = map.element_bytes;
    mover->fill = map.nan_fill ? NAN_FILL : 0;
    mover->rounds_to_tf32 = is_tf32 && !mover->copy->stores;
    if (mover->copy->reduction != NO_REDUCTION)
        mover->operation = reduction_of(mover->copy->reduction,
                                        type_named(is_tf32 ? "f32" : tensor_map_type(&map)));
    move_box(mover, &map, shared);
}

static void copy_for_block(Warp *warp, const Instruction *in, uint32_t lane, Block *block)
{
    const BulkCopy *copy = in->extra;
    uint32_t shared = cluster_offset(address_value(warp, &copy->shared, lane));
    uint32_t mbarrier = cluster_offset(address_value(warp, &copy->mbarrier, lane));
    Mover mover = {.warp = warp,
                   .origin = in,
                   .copy = copy,
                   .lane = lane,
                   .block = block,
                   .variable = copy->shared.detail.variable != NO_VARIABLE
                                   ? copy->shared.detail.variable
                                   : shared_variable_holding(warp->runner->kernel, shared),
                   .element_bytes = (uint8_t)(in->type->bits / 8)};
    AsyncEvent event = {.warp = warp,
                        .in = in,
                        .kind = copy->stores ? ASYNC_BULK_STORE : ASYNC_BULK_LOAD,
                        .action = ASYNC_START,
                        .lane = lane,
                        .owner = block,
                        .mbarrier = copy->stores
                                        ? NO_MBARRIER
                                        : mbarrier_begin_copy(warp, in, lane, block, mbarrier)};
    ANNOUNCE(warp->runner, async, &event);
    if (copy->reduction != NO_REDUCTION)
        mover.operation = reduction_of(copy->reduction, in->type);
    (copy->rank ? move_tensor : move_stretch)(&mover, shared);
    flush(&mover);
    event.action = ASYNC_MOVED;
    event.bytes = mover.moved;
    ANNOUNCE(warp->runner, async, &event);
    if (!copy->stores)
        mbarrier_count_bytes(warp, in, lane, block, mbarrier, mover.moved);
}

static void run_bulk_copy(Warp *warp, const Instruction *in, uint32_t mask)
{
    const BulkCopy *copy = in->extra;
    FOR_ACTIVE_LANES (lane, mask) {
        uint32_t address = (uint32_t)address_value(warp, &copy->shared, lane);
        uint32_t ranks =
            copy->multicasts ? (uint16_t)planes_of(warp, copy->receivers)->lane[lane] : 1;
        for (; ranks && !warp->runner->stopped; ranks &= ranks - 1) {
            Block *block = copy->multicasts ? cluster_member(warp, in, lane, first_lane(ranks))
                                            : cluster_resolve(warp, in, lane, &address);
            if (block)
                copy_for_block(warp, in, lane, block);
        }
    }
}

static Address bind(Decoder *d, PtxOperand operand, PtxSpace space)
{
    Address address = {0};
    operand.bracketed = true;
    address.base = bind_address(d, &operand, space, &address.detail);
    return address;
}

/* [map, {x, y, ...}] */
static void bind_tensor(Decoder *d, const PtxOperand *tensor, BulkCopy *copy)
{
    opcode_take(&d->op, "tile");
    copy->rank = 1 + opcode_choose(&d->op, "1d 2d 3d 4d 5d");
    d->failed |= copy->rank == 0;
    copy->global = bind(d, *item_at(d, tensor, 0), PTX_SPACE_GENERIC);
    for (int i = 0; i < copy->rank; i++)
        copy->corner[i] = bind_source(d, item_at(d, item_at(d, tensor, 1), (uint32_t)i), 32);
}

void decode_bulk_copy(Decoder *d)
{
    if (opcode_take(&d->op, "prefetch")) {
        decode_hint(d);
        return;
    }
    BulkCopy *copy = decoder_allocate(d, sizeof *copy);
    PtxSpace to = opcode_take_space(&d->op), from = opcode_take_space(&d->op);
    copy->stores = to == PTX_SPACE_GLOBAL;
    copy->multicasts = opcode_take(&d->op, "multicast::cluster");
    copy->reduction = NO_REDUCTION;
    decode_cache_hints(d);
    d->failed |=
        from != (copy->stores ? PTX_SPACE_SHARED : PTX_SPACE_GLOBAL) ||
        !opcode_take(&d->op, copy->stores ? "bulk_group" : "mbarrier::complete_tx::bytes") ||
        d->type->bits < 8 || d->type->bits > 64;
    if (opcode_take(&d->op, "reduce")) {
        copy->reduction = take_reduction(d);
        d->failed |= !copy->stores;
        note_access(d, &(MemoryDetail){.space = PTX_SPACE_GLOBAL, .flags = ACCESS_STRONG}, 0);
    }

    uint32_t next = 2;
    copy->shared = bind(d, *operand_at(d, copy->stores), PTX_SPACE_SHARED);
    if (opcode_take(&d->op, "tensor")) {
        bind_tensor(d, operand_at(d, !copy->stores), copy);
    } else {
        copy->global = bind(d, *operand_at(d, !copy->stores), PTX_SPACE_GLOBAL);
        copy->bytes = source_at(d, next++, 32);
    }
    if (!copy->stores)
        copy->mbarrier = bind(d, *operand_at(d, next++), PTX_SPACE_SHARED);
    if (copy->multicasts)
        copy->receivers = source_at(d, next, 16);
    emit(d, (Instruction){.run = run_bulk_copy, .type = d->type, .extra = copy});
}
