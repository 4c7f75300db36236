/* cp.async, by which each thread copies up to 16 bytes from global to shared memory, and the
 * instructions that commit and wait for groups of asynchronous work. */
#include "engine/sim/ops/ops.h"

/* LIMIT is how many bytes to read, and the predicate IGNORE reads none. The rest become zeros. */
enum { SOURCE = 1, DESTINATION, LIMIT, IGNORE };
enum { MAX_COPY_BYTES = 16 };

static void perform(Warp *warp, const Instruction *in, const MemoryDetail *detail, int address,
                    uint32_t mask, Plane *words)
{
    if (mask)
        warp->runner->kernel->access->perform(
            warp, &(Request){.in = in,
                             .detail = detail,
                             .address = planes_of(warp, in->operands[address]),
                             .mask = mask,
                             .words = words});
}

static void set_byte(Plane *words, uint32_t lane, uint32_t index, uint32_t byte)
{
    uint32_t *word = &words[index / 4].lane[lane], shift = index % 4 * 8;
    *word = (*word & ~(0xffU << shift)) | byte << shift;
}

/* A copy cut short at the very end of an allocation, where a whole one would overrun. */
static void read_tail(Warp *warp, const Instruction *in, uint32_t lane, uint32_t bytes,
                      Plane *words)
{
    MemoryDetail detail = in->memory;
    detail.width = 1;
    for (uint32_t i = 0; i < bytes; i++, detail.offset++, detail.flags |= ACCESS_UNCOUNTED) {
        Plane byte = {0};
        perform(warp, in, &detail, SOURCE, 1U << lane, &byte);
        set_byte(words, lane, i, byte.lane[lane]);
    }
}

static void read_source(Warp *warp, const Instruction *in, uint32_t mask, Plane *words)
{
    const Plane *limits = planes_of(warp, in->operands[LIMIT]);
    uint32_t width = in->memory.width;
    mask &= ~predicate_of(warp, in->operands[IGNORE]) & ~lanes_matching(limits, 0, UINT32_MAX);
    uint32_t cut_short = mask & ~lanes_matching(limits, width, UINT32_MAX);
    FOR_ACTIVE_LANES (lane, cut_short) {
        size_t available;
        access_peek(warp, lane,
                    wide_value(planes_of(warp, in->operands[SOURCE]), lane) +
                        (uint64_t)in->memory.offset,
                    &available);
        if (available < width) {
            read_tail(warp, in, lane, MIN(limits->lane[lane], width), words);
            mask &= ~(1U << lane);
        }
    }
    perform(warp, in, &in->memory, SOURCE, mask, words);
    FOR_ACTIVE_LANES (lane, cut_short)
        for (uint32_t i = limits->lane[lane]; i < width; i++)
            set_byte(words, lane, i, 0);
}

/* `memory` describes the source, and `extra` the destination. */
static void run_copy(Warp *warp, const Instruction *in, uint32_t mask)
{
    const MemoryDetail *to = in->extra;
    Plane words[MAX_COPY_BYTES / 4] = {0};
    read_source(warp, in, mask, words);
    perform(warp, in, to, DESTINATION, mask, words);

    AsyncEvent copy = {.warp = warp,
                       .in = in,
                       .kind = ASYNC_COPY,
                       .action = ASYNC_START,
                       .owner = warp->block,
                       .mbarrier = NO_MBARRIER};
    ANNOUNCE(warp->runner, async, &copy);
    ANNOUNCE(warp->runner, async_span,
             &(AsyncSpanEvent){.warp = warp,
                               .owner = warp->block,
                               .addresses = planes_of(warp, in->operands[DESTINATION]),
                               .offset = (uint32_t)to->offset,
                               .lanes = mask,
                               .width = to->width,
                               .writes = true});
    copy.action = ASYNC_MOVED;
    copy.bytes = to->width * lane_count(mask);
    ANNOUNCE(warp->runner, async, &copy);
}

static void decode_thread_copy(Decoder *d)
{
    int64_t bytes = operand_at(d, 2)->value;
    uint32_t plain_operands = opcode_take(&d->op, "L2::cache_hint") ? 4 : 3;
    decode_cache_hints(d);
    d->failed |= (bytes != 4 && bytes != 8 && bytes != MAX_COPY_BYTES) ||
                 opcode_take_space(&d->op) != PTX_SPACE_SHARED ||
                 opcode_take_space(&d->op) != PTX_SPACE_GLOBAL;
    uint8_t width = (uint8_t)bytes;
    MemoryDetail *to = decoder_allocate(d, sizeof *to);
    *to = (MemoryDetail){.width = width, .counted_width = width, .element_bytes = width};
    Instruction in = {.run = run_copy, .memory = *to, .extra = to};
    to->flags = ACCESS_WRITES;
    in.operands[DESTINATION] = bind_address(d, operand_at(d, 0), PTX_SPACE_SHARED, to);
    in.operands[SOURCE] = bind_address(d, operand_at(d, 1), PTX_SPACE_GLOBAL, &in.memory);
    in.operands[LIMIT] = constant_operand(d, width);
    in.operands[IGNORE] = PREDICATE_FALSE;
    if (d->ptx->operand_count > plain_operands) {
        bool is_predicate = register_width(d, operand_at(d, 3)) == 1;
        in.operands[is_predicate ? IGNORE : LIMIT] = source_at(d, 3, is_predicate ? 1 : 32);
    }
    emit(d, in);
}

/* `mode` is the AsyncKind. The work is done already, so only listeners care about these two. */
static void run_commit(Warp *warp, const Instruction *in, G_GNUC_UNUSED uint32_t mask)
{
    ANNOUNCE(warp->runner, async,
             &(AsyncEvent){.warp = warp, .in = in, .kind = in->mode, .action = ASYNC_COMMIT});
}

static void run_wait(Warp *warp, const Instruction *in, G_GNUC_UNUSED uint32_t mask)
{
    ANNOUNCE(warp->runner, async,
             &(AsyncEvent){.warp = warp,
                           .in = in,
                           .kind = in->mode,
                           .action = ASYNC_WAIT,
                           .running_groups = planes_of(warp, in->operands[1])->lane[0]});
}

bool decode_group(Decoder *d, AsyncKind kind)
{
    enum { COMMIT, WAIT, WAIT_ALL };
    int action = opcode_choose(&d->op, "commit_group wait_group wait_all");
    if (action == COMMIT || action == WAIT_ALL)
        emit(d, (Instruction){.run = run_commit, .mode = kind});
    if (action >= WAIT) {
        opcode_take(&d->op, "read");
        emit(d, (Instruction){.run = run_wait,
                              .mode = kind,
                              .operands[1] =
                                  action == WAIT ? source_at(d, 0, 32) : constant_operand(d, 0)});
    }
    return action >= 0;
}

void decode_copy(Decoder *d)
{
    bool is_bulk = opcode_take(&d->op, "bulk");
    d->failed |= !opcode_take(&d->op, "async");
    d->capability = is_bulk ? 90 : 80;
    if (decode_group(d, is_bulk ? ASYNC_BULK_STORE : ASYNC_COPY))
        return;
    if (is_bulk)
        decode_bulk_copy(d);
    else if (opcode_take(&d->op, "mbarrier"))
        decode_copy_arrival(d);
    else
        decode_thread_copy(d);
}
