/* wgmma: the product of a warpgroup, with B and perhaps A in shared memory. The four warps meet
 * at it, and the last to come works it out for all of them. */
#include "engine/sim/async/tensor_map.h"
#include "engine/sim/machine/async.h"
#include "engine/sim/tensor/operands.h"

enum { WARP_ROWS = 16, CHUNK_BYTES = 16, DEPTH_BYTES = 32, CORE_LINES = 8 };
enum { A_DESCRIPTOR = 1, B_DESCRIPTOR, KEEPS_SUMS };

typedef struct {
    Product product;
    Registers a, d; /* without planes for an A in shared memory */
    bool a_turned, b_turned;
} GroupProduct;

/* A matrix in shared memory. Its lines are the rows of A or the columns of B. */
typedef struct {
    uint32_t start, leading, stride, swizzle; /* in bytes */
    bool turned;                              /* 16 bytes hold neighbouring lines, not depths */
    uint32_t lines, element_bytes;
} Tile;

static Tile describe(uint64_t descriptor)
{
    enum { FIELD = 0x3fff };
    static const uint32_t spans[] = {0, 128, 64, 32};
    return (Tile){.start = (descriptor & FIELD) * CHUNK_BYTES,
                  .leading = (descriptor >> 16 & FIELD) * CHUNK_BYTES,
                  .stride = (descriptor >> 32 & FIELD) * CHUNK_BYTES,
                  .swizzle = spans[descriptor >> 62]};
}

/* Where the 16 bytes lie that start at this line and depth. */
static uint32_t chunk_address(const Tile *tile, uint32_t line, uint32_t depth)
{
    uint32_t span = MAX(tile->swizzle, CHUNK_BYTES);
    uint32_t row = tile->turned ? depth : line;
    uint32_t along = (tile->turned ? line : depth) * tile->element_bytes;
    bool swaps = tile->turned && !tile->swizzle;
    uint32_t offset = row % CORE_LINES * span + along % span +
                      row / CORE_LINES * (swaps ? tile->leading : tile->stride) +
                      along / span * (swaps ? tile->stride : tile->leading);
    return swizzled(tile->start + offset, tile->swizzle);
}

/* Puts the element of each line and depth at line * line_step + depth * depth_step. */
static void read_tile(Warp *warp, const Instruction *in, const Tile *tile, Entry *matrix,
                      uint32_t line_step, uint32_t depth_step)
{
    uint32_t size = tile->element_bytes, held = CHUNK_BYTES / size, depths = DEPTH_BYTES / size;
    uint32_t chunks = tile->lines * DEPTH_BYTES / CHUNK_BYTES;
    MemoryDetail detail = {.space = PTX_SPACE_SHARED,
                           .flags = ACCESS_BULK,
                           .width = CHUNK_BYTES,
                           .element_bytes = (uint8_t)size,
                           .variable = NO_VARIABLE};
    for (uint32_t first = 0; first < chunks; first += WARP_SIZE) {
        uint32_t mask = ALL_LANES >> (WARP_SIZE - MIN(chunks - first, WARP_SIZE));
        Plane addresses = {0}, positions, words[CHUNK_BYTES / 4] = {0};
        FOR_ACTIVE_LANES (lane, mask) {
            uint32_t chunk = first + lane;
            uint32_t line = tile->turned ? chunk / depths * held : chunk / 2;
            uint32_t depth = tile->turned ? chunk % depths : chunk % 2 * held;
            addresses.lane[lane] = chunk_address(tile, line, depth);
            positions.lane[lane] = line * line_step + depth * depth_step;
        }
        Request request = {
            .in = in, .detail = &detail, .address = &addresses, .mask = mask, .words = words};
        warp->runner->kernel->access->perform(warp, &request);
        ANNOUNCE(warp->runner, async_span,
                 &(AsyncSpanEvent){.warp = warp,
                                   .owner = warp->block,
                                   .addresses = &addresses,
                                   .lanes = mask,
                                   .width = CHUNK_BYTES});
        FOR_ACTIVE_LANES (lane, mask) {
            for (uint32_t i = 0; i < held; i++)
                matrix[positions.lane[lane] + i * (tile->turned ? line_step : depth_step)] =
                    words[i * size / 4].lane[lane] >> i * size % 4 * 8 &
                    UINT32_MAX >> (32 - 8 * size);
        }
    }
}

static Tile tile_of(const Warp *warp, const Instruction *in, int operand)
{
    const GroupProduct *wgmma = in->extra;
    Tile tile = describe(wide_value(planes_of(warp, in->operands[operand]), 0));
    tile.turned = operand == A_DESCRIPTOR ? wgmma->a_turned : wgmma->b_turned;
    tile.lines = (uint32_t)(operand == A_DESCRIPTOR ? wgmma->product.m : wgmma->product.n);
    tile.element_bytes = (uint32_t)wgmma->product.a->bits / 8;
    return tile;
}

static void announce_async(Warp *warp, const Instruction *in, AsyncAction action)
{
    ANNOUNCE(warp->runner, async,
             &(AsyncEvent){.warp = warp,
                           .in = in,
                           .kind = ASYNC_PRODUCT,
                           .action = action,
                           .owner = warp->block,
                           .mbarrier = NO_MBARRIER});
}

static void multiply(Warp *warp, const Instruction *in, Warp *group)
{
    const GroupProduct *wgmma = in->extra;
    const Product *product = &wgmma->product;
    Entry a[MAX_PRODUCT_ROWS * DEPTH_BYTES], b[MAX_B_ENTRIES];
    Entry sums[MAX_PRODUCT_ROWS * MAX_PRODUCT_COLUMNS];
    size_t a_share = (size_t)WARP_ROWS * (size_t)product->k;
    size_t d_share = (size_t)WARP_ROWS * (size_t)product->n;
    announce_async(warp, in, ASYNC_START);

    if (!wgmma->a.planes) {
        Tile tile = tile_of(warp, in, A_DESCRIPTOR);
        read_tile(warp, in, &tile, a, (uint32_t)product->k, 1);
    }
    Tile tile = tile_of(warp, in, B_DESCRIPTOR);
    read_tile(warp, in, &tile, b, 1, (uint32_t)product->n);
    for (size_t i = 0; i < WARPGROUP_WARPS; i++) {
        if (wgmma->a.planes)
            registers_read(&group[i], &wgmma->a, a + i * a_share);
        if (predicate_of(&group[i], in->operands[KEEPS_SUMS]))
            registers_read(&group[i], &wgmma->d, sums + i * d_share);
        else
            memset(sums + i * d_share, 0, d_share * sizeof *sums);
    }
    product_compute(product, a, NULL, b, sums);
    for (size_t i = 0; i < WARPGROUP_WARPS; i++) {
        registers_write(&group[i], &wgmma->d, sums + i * d_share);
        ANNOUNCE(warp->runner, sum,
                 &(SumEvent){.warp = &group[i],
                             .in = in,
                             .action = SUM_PRODUCED,
                             .lanes = ALL_LANES,
                             .to = wgmma->d.planes,
                             .to_count = (uint32_t)wgmma->d.plane_count});
    }
    announce_product(warp, in, product);
}

static void await_warpgroup(Warp *warp, const Instruction *in, uint32_t absent)
{
    if (warp_count_retry(warp) < HOPELESS_RETRIES)
        warp_retry(warp, in, ALL_LANES);
    else
        mistake_halt(warp, DEVICE_ILLEGAL_INSTRUCTION,
                     (Mistake){.kind = MISTAKE_ABSENT_WARP,
                               .in = in,
                               .lanes = ALL_LANES,
                               .other.warp = first_lane(absent)});
}

static void run_fence(Warp *warp, const Instruction *in, G_GNUC_UNUSED uint32_t mask)
{
    announce_async(warp, in, ASYNC_FENCE);
}

static void run_wgmma(Warp *warp, const Instruction *in, uint32_t mask)
{
    WarpAsync *states = block_async(warp->block)->warps;
    uint32_t first = warp->index / WARPGROUP_WARPS * WARPGROUP_WARPS, absent = 0;
    if (!join_whole_warp(warp, in, mask))
        return;
    if (states[warp->index].product_done) {
        states[warp->index].product_done = false;
        return;
    }
    if (states[warp->index].product != in) {
        warp->runner->changes++;
        announce_async(warp, in, ASYNC_JOIN);
    }
    states[warp->index].product = in;
    for (uint32_t i = first; i < first + WARPGROUP_WARPS; i++)
        absent |= (uint32_t)(states[i].product != in) << i;
    if (absent) {
        await_warpgroup(warp, in, absent);
        return;
    }
    Warp *group = &warp->block->warps[first];
    multiply(warp, in, group);
    ANNOUNCE(warp->runner, warpgroup_meet, &(WarpEvent){warp, in, ALL_LANES});
    for (uint32_t i = 0; i < WARPGROUP_WARPS; i++) {
        states[first + i].product = NULL;
        states[first + i].product_done = &group[i] != warp;
    }
}

/* After the operands come scale-d; for floats the signs of A and B; for halves, their turning. */
static void bind_options(Decoder *d, GroupProduct *wgmma)
{
    Product *product = &wgmma->product;
    if (product->a->kind == ELEMENT_FLOAT)
        product->negates = (operand_at(d, 4)->value < 0) != (operand_at(d, 5)->value < 0);
    if (product->a->bits == 16) {
        wgmma->a_turned = !wgmma->a.planes && operand_at(d, 6)->value;
        wgmma->b_turned = operand_at(d, wgmma->a.planes ? 6 : 7)->value;
    }
}

static void decode_multiply(Decoder *d)
{
    const Element *types[MAX_ELEMENT_TYPES] = {0};
    d->failed |= take_elements(d, types) != 3;
    types[3] = types[0];
    Product p = decode_product(d, take_shape(d), types);
    if (d->failed || p.m != MAX_PRODUCT_ROWS || p.k * p.a->bits != DEPTH_BYTES * 8 ||
        p.a->bits < 8 || p.a->bits > 32) {
        d->failed = true;
        return;
    }
    GroupProduct *wgmma = decoder_allocate(d, sizeof *wgmma);
    Instruction in = {.run = run_wgmma, .extra = wgmma};
    wgmma->product = p;
    wgmma->d = bind_registers(d, 0, (Fragment){MATRIX_C, WARP_ROWS, p.n, p.k, p.d->bits}, true);
    if (operand_at(d, 1)->kind == PTX_LIST)
        wgmma->a =
            bind_registers(d, 1, (Fragment){MATRIX_A, WARP_ROWS, p.n, p.k, p.a->bits}, false);
    else
        in.operands[A_DESCRIPTOR] = source_at(d, 1, 64);
    in.operands[B_DESCRIPTOR] = source_at(d, 2, 64);
    in.operands[KEEPS_SUMS] = source_at(d, 3, 1);
    bind_options(d, wgmma);
    emit(d, in);
}

void decode_wgmma(Decoder *d)
{
    take_aligned(d);
    d->capability = 90;
    d->failed |= d->module->simulator->device.model.capability > 90;
    if (opcode_take(&d->op, "mma_async"))
        decode_multiply(d);
    else if (opcode_take(&d->op, "fence"))
        emit(d, (Instruction){.run = run_fence});
    else
        d->failed |= !decode_group(d, ASYNC_PRODUCT);
}
