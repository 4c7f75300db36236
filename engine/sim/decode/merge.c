#include "engine/sim/decode/merge.h"

#include "engine/sim/code/opcode.h"
#include "engine/sim/decode/unrolling.h"

/* How far apart, in accesses, two may be and still merge; it keeps the search linear. */
enum { WINDOW = 512, WIDEST = 16, MOST_ELEMENTS = 4 };

typedef struct {
    uint32_t at;
    AddressForm address;
    ValueFacts value;
    uint32_t width, element_bytes;
    Induction induction;
    uint32_t version; /* of a base register that is set again within the basic block */
} Candidate;

typedef struct {
    const Facts *facts;
    Merge *merged;
    const BasicBlock *unrolled; /* the current basic block, if ptxas unrolls it */
    GArray *run;                /* Candidate: loads with no store between them, or the reverse */
    bool stores;
    uint32_t *versions; /* per register: how often it has been set so far */
} Merger;

/* Merges the accesses that fall in the same aligned `width` bytes as the run's `leader`th. */
static void merge_into(Merger *m, guint leader, uint32_t width)
{
    const Candidate *run = (const Candidate *)(void *)m->run->data, *first = &run[leader];
    if (m->merged[first->at].merged || width > MOST_ELEMENTS * first->element_bytes ||
        first->width >= width || (1U << first->value.known_bits) < width)
        return;
    uint64_t start = (uint64_t)first->address.offset - first->value.low_bits % width;
    uint32_t members[WINDOW], count = 0, covered = 0;
    for (const Candidate *other = first; other < run + MIN(m->run->len, leader + WINDOW); other++) {
        uint64_t position = (uint64_t)other->address.offset - start;
        if (m->merged[other->at].merged || other->element_bytes != first->element_bytes ||
            other->address.base != first->address.base || other->version != first->version ||
            position >= width || other->width >= width)
            continue;
        covered |= ((1U << other->width) - 1) << position;
        members[count++] = other->at;
    }
    /* A load may fetch a fourth word that nobody wants; a store may not write one. */
    uint32_t needed = !m->stores && width == 16 ? 12 : width;
    if (lane_count(covered) < needed)
        return;
    for (uint32_t i = 0; i < count; i++)
        m->merged[members[i]] = (Merge){true, i == 0 ? (uint8_t)width : 0, false};
}

/* Loads that walk along an array, pass by pass, merge into one load for each aligned stretch. */
static void merge_across_passes(Merger *m, Candidate walker)
{
    int64_t step = walker.induction.step;
    if (m->stores || walker.width < 4 || step <= 0 || step >= WIDEST ||
        1 << walker.induction.known_bits < WIDEST)
        return;
    /* Its neighbours within one step must leave no gap. */
    int64_t covered = 0;
    for (guint i = 0; i < m->run->len; i++) {
        const Candidate *other = &g_array_index(m->run, Candidate, i);
        /* Offsets may be anything, so the subtraction must be one that wraps. */
        int64_t distance =
            (int64_t)((uint64_t)other->address.offset - (uint64_t)walker.address.offset);
        if (other->address.base == walker.address.base && distance > -step && distance < step)
            covered += other->width;
    }
    if (covered >= step)
        m->merged[walker.at] = (Merge){true, WIDEST, true};
}

static void end_run(Merger *m)
{
    for (guint i = 0; m->unrolled && i < m->run->len; i++)
        merge_across_passes(m, g_array_index(m->run, Candidate, i));
    for (uint32_t width = WIDEST; width >= 4; width /= 2)
        for (guint leader = 0; leader < m->run->len; leader++)
            merge_into(m, leader, width);
    g_array_set_size(m->run, 0);
}

static void consider(Merger *m, uint32_t at)
{
    const PtxInstruction *instruction = instruction_at(m->facts->function, at);
    if (instruction_has(instruction, OP_STOPS_MERGING | OP_SYNCHRONISES))
        end_run(m);
    bool stores = instruction_is(instruction, PTX_ST);
    if ((!stores && !instruction_is(instruction, PTX_LD)) || instruction->operand_count < 2)
        return;
    Opcode opcode;
    opcode_split(instruction->opcode, &opcode);
    PtxSpace space = opcode_take_space(&opcode);
    uint32_t vector = opcode_take_vector(&opcode);
    if (space != PTX_SPACE_SHARED && space != PTX_SPACE_GENERIC)
        return;
    if (stores != m->stores)
        end_run(m);
    m->stores = stores;
    if (space != PTX_SPACE_SHARED || !opcode_is_spent(&opcode) || !opcode.types[0] ||
        instruction->guard >= 0)
        return;
    const PtxOperand *address = &instruction->operands[stores ? 0 : 1];
    uint32_t element_bytes = (uint32_t)opcode.types[0]->bits / 8;
    Candidate candidate = {.at = at,
                           .address = facts_address(m->facts, address),
                           .value = facts_about(m->facts, address),
                           .width = vector * element_bytes,
                           .element_bytes = element_bytes};
    if (m->unrolled)
        candidate.induction = loop_induction(m->facts, m->unrolled, address);
    if (address->kind == PTX_REGISTER && m->facts->registers[address->index].definitions > 1)
        candidate.version = m->versions[address->index];
    if (element_bytes > 1 /* ptxas leaves bytes alone */)
        g_array_append_val(m->run, candidate);
}

static void note_set(void *context, uint32_t index, bool is_set)
{
    ((Merger *)context)->versions[index] += is_set;
}

Merge *merge_shared_accesses(const Facts *facts, const Flow *flow)
{
    const PtxFunction *function = facts->function;
    g_autoptr(GArray) run = g_array_new(FALSE, FALSE, sizeof(Candidate));
    g_autofree uint32_t *versions = g_new0(uint32_t, function->register_bits->len + 1);
    Merger m = {.facts = facts,
                .merged = g_new0(Merge, function->instructions->len + 1),
                .run = run,
                .versions = versions};
    for (guint i = 0; i < flow->basic_blocks->len; i++) {
        m.unrolled =
            loop_is_unrolled(facts, flow_basic_block(flow, i)) ? flow_basic_block(flow, i) : NULL;
        for (uint32_t at = flow_basic_block(flow, i)->start; at < flow_basic_block(flow, i)->end;
             at++) {
            consider(&m, at);
            instruction_visit_registers(instruction_at(function, at), note_set, &m);
        }
        end_run(&m);
    }
    return m.merged;
}
