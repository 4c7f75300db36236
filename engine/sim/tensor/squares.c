/* ldmatrix, stmatrix and movmatrix. A row moves as one 16-byte access of the lane that names it,
 * so the banks see what they see on the hardware: eight rows to a wavefront. */
#include "engine/sim/tensor/squares.h"

#include "engine/sim/tensor/anatomy.h"

enum { ROW_WORDS = SQUARE_ROW_BYTES / 4, COUNT_BITS = 7, TRANSPOSES = 8 };

Plane square_transposed(const Plane *square)
{
    Plane turned = {0};
    for (int row = 0; row < SQUARE_ROWS; row++)
        for (int column = 0; column < SQUARE_ROWS; column++) {
            uint32_t half = square->lane[row * ROW_WORDS + column / 2] >> column % 2 * 16 & 0xffff;
            turned.lane[column * ROW_WORDS + row / 2] |= half << row % 2 * 16;
        }
    return turned;
}

static void move_rows(Warp *warp, const Instruction *in, const Plane *rows, int count, Plane *words)
{
    MemoryDetail detail = in->memory;
    detail.space = PTX_SPACE_SHARED;
    detail.loads_rows = !(detail.flags & ACCESS_WRITES);
    detail.width = detail.counted_width = SQUARE_ROW_BYTES;
    uint32_t mask = ALL_LANES >> (WARP_SIZE - count * SQUARE_ROWS);
    warp->runner->kernel->access->perform(
        warp,
        &(Request){.in = in, .detail = &detail, .address = rows, .mask = mask, .words = words});
    warp_announce_meeting(warp, in, ALL_LANES);
}

void squares_load(Warp *warp, const Instruction *in, const Plane *rows, int count, Plane *squares)
{
    Plane words[ROW_WORDS] = {0};
    move_rows(warp, in, rows, count, words);
    for (int i = 0; i < count; i++)
        FOR_LANES (lane)
            squares[i].lane[lane] =
                words[lane % ROW_WORDS].lane[i * SQUARE_ROWS + lane / ROW_WORDS];
}

/* `extra` lists the registers, and `mode` counts them. */
static void run_ldmatrix(Warp *warp, const Instruction *in, uint32_t mask)
{
    const Operand *registers = in->extra;
    int count = (int)in->mode & COUNT_BITS;
    Plane squares[MAX_SQUARES];
    if (!join_whole_warp(warp, in, mask))
        return;
    squares_load(warp, in, planes_of(warp, in->operands[1]), count, squares);
    for (int i = 0; i < count; i++)
        *planes_of(warp, registers[i]) =
            in->mode & TRANSPOSES ? square_transposed(&squares[i]) : squares[i];
}

static void run_stmatrix(Warp *warp, const Instruction *in, uint32_t mask)
{
    const Operand *registers = in->extra;
    int count = (int)in->mode & COUNT_BITS;
    Plane words[ROW_WORDS] = {0};
    if (!join_whole_warp(warp, in, mask))
        return;
    for (int i = 0; i < count; i++) {
        const Plane *held = planes_of(warp, registers[i]);
        Plane square = in->mode & TRANSPOSES ? square_transposed(held) : *held;
        FOR_LANES (lane)
            words[lane % ROW_WORDS].lane[i * SQUARE_ROWS + lane / ROW_WORDS] = square.lane[lane];
    }
    move_rows(warp, in, planes_of(warp, in->operands[1]), count, words);
}

uint64_t squares_byte_address(const Warp *warp, const Instruction *in, uint32_t lane, uint32_t byte)
{
    uint32_t square = byte / 4, line = lane / ROW_WORDS,
             along = lane % ROW_WORDS * 2 + byte % 4 / 2;
    uint32_t row = in->mode & TRANSPOSES ? along : line,
             column = in->mode & TRANSPOSES ? line : along;
    uint32_t start = planes_of(warp, in->operands[1])->lane[square * SQUARE_ROWS + row];
    return start + (uint32_t)in->memory.offset + column * 2 + byte % 2;
}

static void run_movmatrix(Warp *warp, const Instruction *in, uint32_t mask)
{
    if (!join_whole_warp(warp, in, mask))
        return;
    *planes_of(warp, in->operands[0]) = square_transposed(planes_of(warp, in->operands[1]));
    ANNOUNCE(warp->runner, exchange, &(WarpEvent){warp, in, ALL_LANES});
}

static void decode_transfer(Decoder *d, bool stores, bool transposes)
{
    int size = opcode_choose(&d->op, "x1 x2 x4");
    uint32_t count = 1U << MAX(size, 0);
    Operand *registers = decoder_allocate(d, count * sizeof *registers);
    for (uint32_t i = 0; i < count; i++)
        registers[i] =
            (stores ? bind_source : bind_destination)(d, item_at(d, operand_at(d, stores), i), 32);
    Instruction in = {.run = stores ? run_stmatrix : run_ldmatrix,
                      .mode = count | (transposes ? TRANSPOSES : 0),
                      .memory = {.flags = stores ? ACCESS_WRITES : 0, .element_bytes = 2},
                      .extra = registers};
    /* The low word of a generic address in shared memory is its shared address. */
    opcode_take_space(&d->op);
    in.operands[1] = bind_address(d, operand_at(d, !stores), PTX_SPACE_SHARED, &in.memory);
    d->failed |= size < 0;
    emit(d, in);
}

void decode_squares(Decoder *d)
{
    bool stores = d->op.mnemonic == PTX_STMATRIX, transposes = opcode_take(&d->op, "trans");
    take_aligned(d);
    d->failed |= !opcode_take(&d->op, "m8n8") || d->type->bits != 16;
    d->capability = stores ? 90 : 75;
    if (d->op.mnemonic == PTX_MOVMATRIX)
        emit(d, (Instruction){.run = run_movmatrix,
                              .operands = {result_operand(d, 32), source_at(d, 1, 32)}});
    else
        decode_transfer(d, stores, transposes);
}
