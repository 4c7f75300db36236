#include "engine/sim/decode/stalls.h"

#include "engine/sim/decode/decoder.h"

enum { AWAITS_EARLIER = 1, LEAVES_IN_FLIGHT = 2, ROUNDS_SHIFT = 2 };

static bool touches_global(const PtxInstruction *instruction, const char *mnemonics)
{
    return opcode_is(instruction->opcode, mnemonics) && !strstr(instruction->opcode, ".shared") &&
           !strstr(instruction->opcode, ".param") && !strstr(instruction->opcode, ".local") &&
           !strstr(instruction->opcode, ".const");
}

static bool fetches(const PtxInstruction *instruction)
{
    return touches_global(instruction, "ld ldu") ||
           (g_str_has_prefix(instruction->opcode, "wmma.load") &&
            touches_global(instruction, "wmma"));
}

typedef struct {
    Stalls *stalls;
    uint32_t block, round;
    bool from_load, from_earlier;
} Sources;

static void spread_load(void *context, uint32_t index, bool is_set)
{
    Sources *sources = context;
    RegisterRound *known = &sources->stalls->registers[index];
    *(is_set ? &known->holds_load : &sources->from_load) |=
        is_set ? sources->from_load : known->holds_load;
}

Stalls stalls_of(const PtxFunction *function)
{
    Stalls stalls = {.registers = g_new0(RegisterRound, function->register_bits->len + 1)};
    for (uint32_t at = 0; at < function->instructions->len; at++) {
        const PtxInstruction *instruction = instruction_at(function, at);
        if (fetches(instruction) || opcode_is(instruction->opcode, "mov"))
            instruction_visit_registers(instruction, spread_load,
                                        &(Sources){&stalls, .from_load = fetches(instruction)});
    }
    return stalls;
}

void stalls_clear(Stalls *stalls)
{
    g_free(stalls->registers);
}

static void read_round(void *context, uint32_t index, bool is_set)
{
    Sources *sources = context;
    const RegisterRound *known = &sources->stalls->registers[index];
    if (is_set)
        return;
    if (known->block == sources->block)
        sources->round = MAX(sources->round, known->round);
    else
        sources->from_earlier |= known->holds_load;
}

static void write_round(void *context, uint32_t index, bool is_set)
{
    const Sources *sources = context;
    if (is_set) {
        sources->stalls->registers[index].block = sources->block;
        sources->stalls->registers[index].round = sources->round;
    }
}

bool stalls_follow(Decoder *d)
{
    Stalls *stalls = &d->stalls;
    Sources sources = {stalls, .block = d->basic_block + 1};
    instruction_visit_registers(d->ptx, read_round, &sources);
    bool uses_sources = !opcode_is(d->ptx->opcode, "mov");
    if (uses_sources &&
        (sources.round > stalls->awaited || (sources.from_earlier && !stalls->awaited))) {
        stalls->awaited = MAX(stalls->awaited, sources.round);
        stalls->awaits_earlier |= sources.from_earlier;
        stalls->line = d->line;
    }
    if (opcode_is(d->ptx->opcode, "bar barrier membar fence"))
        stalls->store_round = stalls->awaited;
    else if (touches_global(d->ptx, "st atom red"))
        stalls->store_round = MAX(stalls->store_round, sources.round);

    uint32_t issued = stalls->issued;
    if (fetches(d->ptx)) {
        /* .nc is the compiler's promise that no store changes what is loaded. */
        sources.round =
            1 + MAX(sources.round, strstr(d->ptx->opcode, ".nc") ? 0 : stalls->store_round);
        stalls->issued = MAX(issued, sources.round);
    }
    instruction_visit_registers(d->ptx, write_round, &sources);
    return stalls->issued > issued;
}

static void count_stalls(Warp *warp, const Instruction *in, G_GNUC_UNUSED uint32_t mask)
{
    uint32_t rounds = in->mode >> ROUNDS_SHIFT;
    uint32_t waits = rounds ? rounds : (in->mode & AWAITS_EARLIER) && warp->loads_in_flight;
    warp->runner->basic_blocks[in->jump.basic_block].load_waits += waits;
    warp->loads_in_flight = (in->mode & LEAVES_IN_FLIGHT) || (warp->loads_in_flight && !waits);
}

void stalls_end_basic_block(Decoder *d)
{
    Stalls *stalls = &d->stalls;
    uint32_t mode = stalls->awaited << ROUNDS_SHIFT |
                    (stalls->awaits_earlier ? AWAITS_EARLIER : 0) |
                    (stalls->issued > stalls->awaited ? LEAVES_IN_FLIGHT : 0);
    if (mode) {
        uint32_t basic_block = d->first_basic_block + d->basic_block;
        Instruction in = {.run = count_stalls,
                          .guard = PREDICATE_TRUE,
                          .mode = mode,
                          .line = stalls->line,
                          .origin = NO_ORIGIN,
                          .jump.basic_block = basic_block};
        kernel_basic_block(d->kernel, basic_block)->wait_line = stalls->line;
        g_array_append_val(d->kernel->code, in);
    }
    *stalls = (Stalls){.registers = stalls->registers};
}
