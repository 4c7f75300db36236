#include "engine/sim/model/follow/machine.h"

#include "engine/sim/code/instructions.h"
#include "engine/sim/model/follow/counterpart.h"
#include "engine/sim/model/follow/route.h"

#include <stdlib.h>
#include <string.h>

/* An instruction that ptxas made up bears an earlier line. Its partner is at most this far off. */
enum { PARTNER_REACH = 48 };
/* ptxas elects one lane for a merged atomic at most this many instructions before it. */
enum { ELECTION_REACH = 12 };

typedef struct {
    int line;
    uint32_t origin;
} PtxLine;

/* What the listing holds of one instruction of PTX. */
typedef struct {
    const Counterpart *counterpart;
    uint32_t count;
} Copies;

typedef struct {
    MachineKernel *kernel;
    GArray *lines;    /* PtxLine, in the order of the text */
    Copies *copies;   /* per counted instruction */
    uint32_t *copied; /* per machine instruction: the counted one that it is a copy of */
} Matcher;

static int compare_lines(const void *first, const void *second)
{
    const PtxLine *a = first, *b = second;
    return a->line != b->line ? a->line - b->line : (int)a->origin - (int)b->origin;
}

static GArray *lines_in_order(const MachineKernel *kernel)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(PtxLine));
    for (uint32_t origin = 0; origin < kernel->ptx->counted->len; origin++) {
        PtxLine line = {machine_counted(kernel, origin)->ptx->line, origin};
        g_array_append_val(lines, line);
    }
    g_array_sort(lines, compare_lines);
    return lines;
}

static guint first_at_or_after(const GArray *lines, int line)
{
    guint low = 0, high = lines->len;
    while (low < high) {
        guint middle = (low + high) / 2;
        if (g_array_index(lines, PtxLine, middle).line < line)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const PtxLine *line_at(const Matcher *matcher, guint place)
{
    return &g_array_index(matcher->lines, PtxLine, place);
}

static bool try_match(Matcher *matcher, uint32_t index, guint place)
{
    MachineKernel *kernel = matcher->kernel;
    const SassInstruction *in = sass_at(kernel->sass, index);
    uint32_t origin = line_at(matcher, place)->origin;
    const Counterpart *counterpart =
        counterpart_of(machine_counted(kernel, origin)->ptx->opcode, in->opcode);
    if (!counterpart)
        return false;
    kernel->provenance[index].origin = matcher->copied[index] = origin;
    matcher->copies[origin].counterpart = counterpart;
    matcher->copies[origin].count++;
    if (in->role >= FIRST_RECORDED_ROLE) {
        kernel->provenance[index].partner = origin;
        kernel->roles[origin] = in->role;
        kernel->returns_value[origin] = in->result_board != NO_SCOREBOARD;
    }
    return true;
}

/* Spills, and the loads inside an atomic's loop, have no partner to look for. */
static bool may_bear_another_line(const SassInstruction *in)
{
    return in->role >= FIRST_ORDERED_ROLE || in->role == ROLE_GROUP_PRODUCT ||
           (in->role >= FIRST_RECORDED_ROLE && in->unit == UNIT_GLOBAL && in->opcode[2] != 'L');
}

static void match(Matcher *matcher, uint32_t index)
{
    const SassInstruction *in = sass_at(matcher->kernel->sass, index);
    guint count = matcher->lines->len, first = first_at_or_after(matcher->lines, in->ptx_line);
    matcher->kernel->provenance[index].origin = line_at(matcher, MIN(first, count - 1))->origin;
    if (in->never_runs || in->on_stack)
        return;
    guint place = first;
    for (; place < count && line_at(matcher, place)->line == in->ptx_line; place++)
        if (try_match(matcher, index, place))
            return;
    if (!may_bear_another_line(in))
        return;
    for (; place < MIN(count, first + PARTNER_REACH); place++)
        if (try_match(matcher, index, place))
            return;
    for (place = first; place > 0 && first - place < PARTNER_REACH; place--)
        if (try_match(matcher, index, place - 1))
            return;
}

/* A division or root of floats calls a routine only for extreme values, such as 0. */
static void note_slow_path(MachineKernel *kernel, uint32_t index)
{
    uint32_t origin = kernel->provenance[index].origin;
    const PtxInstruction *ptx = machine_counted(kernel, origin)->ptx;
    bool can_be_slow = instruction_is(ptx, PTX_SQRT) || instruction_is(ptx, PTX_RCP) ||
                       (instruction_is(ptx, PTX_DIV) && instruction_has(ptx, OP_ROUNDS));
    if (can_be_slow)
        kernel->roles[origin] = ROLE_CALL;
}

static bool follows_election(const SassKernel *sass, uint32_t index)
{
    for (uint32_t before = index; before > 0 && index - before < ELECTION_REACH; before--)
        if (strstr(sass_at(sass, before - 1)->opcode, "FLO"))
            return true;
    return false;
}

static void match_all(Matcher *matcher)
{
    MachineKernel *kernel = matcher->kernel;
    for (uint32_t index = 0; index < kernel->sass->code->len; index++) {
        const SassInstruction *in = sass_at(kernel->sass, index);
        Provenance *provenance = &kernel->provenance[index];
        provenance->origin = provenance->partner = matcher->copied[index] = NO_ORIGIN;
        provenance->in_helper = roads_stretch_of(kernel->roads, index)->in_helper;
        provenance->merges_lanes = in->merges_lanes || (in->role == ROLE_ATOMIC && in->predicated &&
                                                        follows_election(kernel->sass, index));
        if (provenance->in_helper || matcher->lines->len == 0)
            continue;
        match(matcher, index);
        if (in->calls_helper)
            note_slow_path(kernel, index);
    }
}

typedef struct {
    uint32_t basic_block, origin, copies;
    Certainty certainty;
} Candidate;

static int compare_candidates(const void *first, const void *second)
{
    const Candidate *a = first, *b = second;
    if (a->basic_block != b->basic_block)
        return a->basic_block < b->basic_block ? -1 : 1;
    if (a->certainty != b->certainty)
        return a->certainty > b->certainty ? -1 : 1;
    return a->copies != b->copies ? (int)a->copies - (int)b->copies
                                  : (int)a->origin - (int)b->origin;
}

static uint32_t copies_of(const Matcher *matcher, uint32_t origin)
{
    const Copies *copies = &matcher->copies[origin];
    return copies->count ? MAX(copies->count / MAX(copies->counterpart->per_copy, 1), 1) : 0;
}

/* Which counted instructions have a copy in the stretch that holds the most of their basic block.
 * ptxas has moved the others, perhaps past a branch. The caller frees the result. */
static bool *find_unmoved(const Matcher *matcher)
{
    const MachineKernel *kernel = matcher->kernel;
    guint basic_blocks = kernel->ptx->basic_blocks->len, length = kernel->sass->code->len;
    g_autofree uint32_t *most = g_new0(uint32_t, basic_blocks);
    g_autofree uint32_t *here = g_new0(uint32_t, basic_blocks);
    g_autofree const Stretch **homes = g_new0(const Stretch *, basic_blocks);
    g_autofree const Stretch **latest = g_new0(const Stretch *, basic_blocks);
    for (uint32_t index = 0; index < length; index++) {
        uint32_t origin = kernel->provenance[index].origin;
        if (origin == NO_ORIGIN)
            continue;
        uint32_t basic_block = machine_counted(kernel, origin)->basic_block;
        const Stretch *stretch = roads_stretch_of(kernel->roads, index);
        here[basic_block] = latest[basic_block] == stretch ? here[basic_block] + 1 : 1;
        latest[basic_block] = stretch;
        if (here[basic_block] > most[basic_block]) {
            most[basic_block] = here[basic_block];
            homes[basic_block] = stretch;
        }
    }
    bool *unmoved = g_new0(bool, kernel->ptx->counted->len);
    for (uint32_t index = 0; index < length; index++) {
        uint32_t origin = matcher->copied[index];
        if (origin != NO_ORIGIN)
            unmoved[origin] |= homes[machine_counted(kernel, origin)->basic_block] ==
                               roads_stretch_of(kernel->roads, index);
    }
    return unmoved;
}

static GArray *landmark_candidates(const Matcher *matcher)
{
    g_autofree bool *unmoved = find_unmoved(matcher);
    GArray *candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    for (uint32_t origin = 0; origin < matcher->kernel->ptx->counted->len; origin++) {
        const Counterpart *counterpart = matcher->copies[origin].counterpart;
        if (!counterpart || counterpart->certainty == LANDMARK_NONE)
            continue;
        bool can_move =
            counterpart->certainty == LANDMARK_LOOSE || counterpart->certainty == LANDMARK_FLOAT;
        if (can_move && !unmoved[origin])
            continue;
        Candidate candidate = {machine_counted(matcher->kernel, origin)->basic_block, origin,
                               copies_of(matcher, origin), counterpart->certainty};
        g_array_append_val(candidates, candidate);
    }
    g_array_sort(candidates, compare_candidates);
    return candidates;
}

/* Of a basic block's surest instructions, one with a typical number of copies. Loose ones lose
 * copies more often than they gain them, so for those it is one with more than most. */
static void choose_landmarks(const Matcher *matcher)
{
    g_autoptr(GArray) candidates = landmark_candidates(matcher);
    const Candidate *all = (const Candidate *)(void *)candidates->data;
    for (guint first = 0, next; first < candidates->len; first = next) {
        guint equals = 0;
        for (next = first;
             next < candidates->len && all[next].basic_block == all[first].basic_block; next++)
            equals += all[next].certainty == all[first].certainty;
        guint rank = all[first].certainty == LANDMARK_LOOSE ? equals * 2 / 3 : equals / 2;
        const Candidate *chosen = &all[first + rank];
        Landmark *landmark = &matcher->kernel->landmarks[chosen->basic_block];
        landmark->certainty = chosen->certainty;
        landmark->origin = chosen->origin;
        landmark->per_copy = MAX(matcher->copies[chosen->origin].counterpart->per_copy, 1);
    }
}

static void note_loop(MachineKernel *kernel, uint32_t start, uint32_t end)
{
    for (uint32_t index = 0; index < kernel->ptx->basic_blocks->len; index++) {
        uint32_t pc = kernel_basic_block(kernel->ptx, index)->pc;
        Landmark *landmark = &kernel->landmarks[index];
        bool is_inner = !landmark->loop_end || end - start < landmark->loop_end - landmark->loop;
        if (pc >= start && pc <= end && is_inner) {
            landmark->loop = start;
            landmark->loop_end = end;
        }
    }
}

/* The decoder lays a loop's basic blocks out together, with one jump back at the end. */
static void find_loops(MachineKernel *kernel)
{
    const DecodedKernel *ptx = kernel->ptx;
    for (uint32_t pc = 0; pc < ptx->code->len; pc++) {
        const Instruction *in = &kernel_code(ptx)[pc];
        if (!in->ends_basic_block)
            continue;
        const DecodedBasicBlock *own = kernel_basic_block(ptx, in->jump.basic_block);
        uint32_t ways[] = {in->jump.target, in->jump.next};
        for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
            const DecodedBasicBlock *to =
                ways[i] < ptx->basic_blocks->len ? kernel_basic_block(ptx, ways[i]) : NULL;
            if (to && to->function == own->function && to->pc <= own->pc && to->pc > 0)
                note_loop(kernel, to->pc, pc);
        }
    }
}

/* In an unrolled loop, a landmark with fewer copies than its neighbours has lost some. */
static void drop_lossy_landmarks(const Matcher *matcher)
{
    MachineKernel *kernel = matcher->kernel;
    g_autofree uint32_t *most_copies = g_new0(uint32_t, kernel->ptx->code->len);
    Landmark *end = kernel->landmarks + kernel->ptx->basic_blocks->len;
    for (Landmark *landmark = kernel->landmarks; landmark < end; landmark++)
        if (landmark->certainty > LANDMARK_BRANCH && landmark->loop_end)
            most_copies[landmark->loop_end] =
                MAX(most_copies[landmark->loop_end], copies_of(matcher, landmark->origin));
    for (Landmark *landmark = kernel->landmarks; landmark < end; landmark++)
        if (landmark->certainty && landmark->certainty <= LANDMARK_LOOSE &&
            copies_of(matcher, landmark->origin) < most_copies[landmark->loop_end])
            landmark->certainty = LANDMARK_NONE;
}

static void mark_landmarks(const Matcher *matcher)
{
    MachineKernel *kernel = matcher->kernel;
    for (uint32_t index = 0; index < kernel->sass->code->len; index++) {
        uint32_t origin = matcher->copied[index];
        if (origin == NO_ORIGIN)
            continue;
        const Landmark *landmark = &kernel->landmarks[machine_counted(kernel, origin)->basic_block];
        kernel->provenance[index].is_landmark = landmark->certainty && landmark->origin == origin;
    }
}

MachineKernel *machine_kernel_new(const DecodedKernel *ptx, const char *listing)
{
    SassKernel *sass = sass_read(listing, kernel_entry(ptx)->ptx->name);
    if (!sass)
        return NULL;
    MachineKernel *kernel = g_new(MachineKernel, 1);
    *kernel = (MachineKernel){.ptx = ptx,
                              .sass = sass,
                              .provenance = g_new0(Provenance, sass->code->len),
                              .landmarks = g_new0(Landmark, ptx->basic_blocks->len),
                              .roles = g_new0(uint8_t, ptx->counted->len),
                              .returns_value = g_new0(bool, ptx->counted->len)};
    kernel->roads = roads_new(kernel);

    g_autoptr(GArray) lines = lines_in_order(kernel);
    g_autofree Copies *copies = g_new0(Copies, ptx->counted->len);
    g_autofree uint32_t *copied = g_new(uint32_t, sass->code->len);
    Matcher matcher = {kernel, lines, copies, copied};
    match_all(&matcher);
    choose_landmarks(&matcher);
    find_loops(kernel);
    drop_lossy_landmarks(&matcher);
    mark_landmarks(&matcher);
    roads_place_landmarks(kernel->roads);
    return kernel;
}

void machine_kernel_free(MachineKernel *kernel)
{
    if (!kernel)
        return;
    roads_free(kernel->roads);
    sass_kernel_free(kernel->sass);
    g_free(kernel->provenance);
    g_free(kernel->landmarks);
    g_free(kernel->roles);
    g_free(kernel->returns_value);
    g_free(kernel);
}
