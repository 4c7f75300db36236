#include "engine/sim/decode/stalls.h"

#include "engine/sim/decode/decoder.h"

static bool loads_global(const PtxInstruction *instruction)
{
    return instruction_has(instruction, OP_LOADS) && !instruction_has(instruction, OP_NOT_GLOBAL);
}

static bool stores_global(const PtxInstruction *instruction)
{
    return instruction_has(instruction, OP_STORES) && !instruction_has(instruction, OP_NOT_GLOBAL);
}

/* ---- Before decoding: which registers hold loaded values ---- */

typedef struct {
    RegisterRound *registers;
    bool is_loaded; /* what the instruction gives */
} LoadSpread;

/* An instruction's sources are visited before its results. */
static void spread_load(void *context, uint32_t index, bool is_set)
{
    LoadSpread *spread = context;
    if (is_set)
        spread->registers[index].holds_load |= spread->is_loaded;
    else
        spread->is_loaded |= spread->registers[index].holds_load;
}

Stalls stalls_of(const PtxFunction *function)
{
    RegisterRound *registers = g_new0(RegisterRound, function->register_bits->len + 1);
    for (uint32_t at = 0; at < function->instructions->len; at++) {
        const PtxInstruction *instruction = instruction_at(function, at);
        LoadSpread spread = {registers, .is_loaded = loads_global(instruction)};
        if (spread.is_loaded || instruction_is(instruction, PTX_MOV))
            instruction_visit_registers(instruction, spread_load, &spread);
    }
    return (Stalls){.registers = registers};
}

void stalls_clear(Stalls *stalls)
{
    g_free(stalls->registers);
}

/* ---- While decoding: the rounds of one basic block ---- */

/* The loads that an instruction's sources come from, and then those that its results do. */
typedef struct {
    RegisterRound *registers;
    uint32_t here; /* the current basic block, as `set_in` numbers it */
    uint32_t round;
    bool from_earlier;
} Dependence;

static void depend_on_source(void *context, uint32_t index, bool is_set)
{
    Dependence *dependence = context;
    const RegisterRound *source = &dependence->registers[index];
    if (is_set)
        return;
    if (source->set_in == dependence->here)
        dependence->round = MAX(dependence->round, source->round);
    else
        dependence->from_earlier |= source->holds_load;
}

static void pass_to_result(void *context, uint32_t index, bool is_set)
{
    const Dependence *dependence = context;
    if (is_set) {
        dependence->registers[index].set_in = dependence->here;
        dependence->registers[index].round = dependence->round;
    }
}

/* Waiting for any round of this basic block covers the loads of earlier ones too. */
static void await_sources(Stalls *stalls, const Dependence *sources, uint32_t line)
{
    bool needs_later_round = sources->round > stalls->awaited;
    bool needs_earlier_loads = sources->from_earlier && stalls->awaited == 0;
    if (!needs_later_round && !needs_earlier_loads)
        return;
    stalls->awaited = MAX(stalls->awaited, sources->round);
    stalls->awaits_earlier |= sources->from_earlier;
    stalls->line = line;
}

static uint32_t round_of_load(const Stalls *stalls, const PtxInstruction *load,
                              uint32_t address_round)
{
    bool may_pass_stores = instruction_has(load, OP_READ_ONLY);
    return 1 + MAX(address_round, may_pass_stores ? 0 : stalls->store_round);
}

bool stalls_follow(Decoder *d)
{
    Stalls *stalls = &d->stalls;
    Dependence dependence = {stalls->registers, .here = d->basic_block + 1};
    instruction_visit_registers(d->ptx, depend_on_source, &dependence);
    /* A copy only renames a value, and so waits for nothing. */
    if (d->op.mnemonic != PTX_MOV)
        await_sources(stalls, &dependence, d->line);

    bool starts_round = false;
    if (instruction_has(d->ptx, OP_SYNCHRONISES)) {
        stalls->store_round = stalls->awaited;
    } else if (stores_global(d->ptx)) {
        stalls->store_round = MAX(stalls->store_round, dependence.round);
    } else if (loads_global(d->ptx)) {
        dependence.round = round_of_load(stalls, d->ptx, dependence.round);
        starts_round = dependence.round > stalls->issued;
        stalls->issued = MAX(stalls->issued, dependence.round);
    }
    instruction_visit_registers(d->ptx, pass_to_result, &dependence);
    return starts_round;
}

/* ---- While running ---- */

/* The `mode` of the counting step: two flags, and above them the rounds that are waited for. */
enum { AWAITS_EARLIER = 1, LEAVES_IN_FLIGHT = 2, ROUNDS_SHIFT = 2 };

static void count_stalls(Warp *warp, const Instruction *in, G_GNUC_UNUSED uint32_t mask)
{
    uint32_t waits = in->mode >> ROUNDS_SHIFT;
    if (waits == 0 && (in->mode & AWAITS_EARLIER) && warp->loads_in_flight)
        waits = 1;
    warp->runner->basic_blocks[in->jump.basic_block].load_waits += waits;
    if (waits > 0)
        warp->loads_in_flight = false;
    if (in->mode & LEAVES_IN_FLIGHT)
        warp->loads_in_flight = true;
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
