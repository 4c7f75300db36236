#include "engine/sim/model/gains.h"

#include "engine/sim/model/follow/route.h"
#include "engine/sim/model/places.h"
#include "engine/sim/model/sm/census.h"

enum { MOST_TRIALS = 6, SHARED_REREADS = 6 };
/* A cost is tried if it may be this share of the time, and told if removing it gains as much. */
static const double WORTHWHILE = 0.05, WORTHWHILE_SECONDS = 0.5e-6;

/* A cost on one line, or on all if `place.file` is NULL, and a first guess at its share of time. */
typedef struct {
    GainKind kind;
    Place place;
    double share;
} Suspect;

typedef struct {
    const Study *study;
    const Estimate *estimate;
    const MachineKernel *kernel;
    Place *places; /* per machine instruction */
    GArray *suspects;
    double warp_cycles;
    bool rereads_shared; /* the kernel loads from shared memory far more than it stores there */
} Inquiry;

static void suspect(Inquiry *inquiry, GainKind kind, Place place, double share)
{
    if (share <= 0)
        return;
    for (guint i = 0; i < inquiry->suspects->len; i++) {
        Suspect *known = &g_array_index(inquiry->suspects, Suspect, i);
        if (known->kind == kind && same_place(known->place, place)) {
            known->share += share;
            return;
        }
    }
    g_array_append_val(inquiry->suspects, ((Suspect){kind, place, share}));
}

static bool is_local(const SassInstruction *in)
{
    return g_str_has_prefix(in->opcode, "LDL") || g_str_has_prefix(in->opcode, "STL");
}

/* Whether C++ can say it only with `asm`. */
static bool is_wrapped(const SassInstruction *in)
{
    return in->role == ROLE_ASYNC_COPY || g_str_has_prefix(in->opcode, "LDSM") ||
           g_str_has_prefix(in->opcode, "STSM");
}

static double slow_math_cycles(const Inquiry *inquiry, uint32_t pc)
{
    const SassInstruction *in = sass_at(inquiry->kernel->sass, pc);
    const Route *routine = roads_stretch_of(inquiry->kernel->roads, pc)->helper;
    if (in->calls_helper && routine)
        return routine->cost;
    bool is_slow = in->unit == UNIT_DOUBLE || in->unit == UNIT_SPECIAL;
    return is_slow ? inquiry->study->costs.unit_cycles[in->unit] - 1 : 0;
}

static void examine(Inquiry *inquiry, uint32_t pc)
{
    const SmResult *sm = &inquiry->estimate->sm;
    const SassInstruction *in = sass_at(inquiry->kernel->sass, pc);
    Place place = inquiry->places[pc];
    if (!place.file || inquiry->kernel->provenance[pc].in_helper)
        return;
    /* A line that goes to L2 keeps the way there busy for this long. */
    double line_cycles = LINE_SECTORS * inquiry->study->costs.write_port;
    if (is_local(in)) {
        suspect(inquiry, GAIN_LOCAL_MEMORY, (Place){0}, sm->scatter[pc] * line_cycles / sm->cycles);
        return;
    }
    GainKind collisions = in->role == ROLE_ATOMIC ? GAIN_ATOMICS : GAIN_BANK_CONFLICTS;
    double runs = sm->stalls[pc].of[STALL_SELECTED];
    suspect(inquiry, collisions, place, sm->conflicts[pc] / sm->cycles);
    if (in->role != ROLE_ATOMIC)
        suspect(inquiry, GAIN_COALESCING, place, sm->scatter[pc] * line_cycles / sm->cycles);
    suspect(inquiry, GAIN_PREFETCHING, place, MIN(sm->latency[pc] / inquiry->warp_cycles, 1));
    suspect(inquiry, GAIN_SLOW_MATH, place,
            runs * slow_math_cycles(inquiry, pc) / SCHEDULERS_PER_SM / sm->cycles);
    if (in->unit == UNIT_GLOBAL || inquiry->rereads_shared)
        suspect(inquiry, GAIN_REUSE, place, (sm->rereading[pc] - sm->conflicts[pc]) / sm->cycles);
    if (in->role == ROLE_BARRIER)
        suspect(inquiry, GAIN_BARRIER, place,
                sm->stalls[pc].of[STALL_BARRIER] / inquiry->warp_cycles);
}

/* The blocks that an SM could hold with half the registers and shared memory. */
static uint32_t roomier_residents(const Study *study)
{
    const Occupancy *occupancy = &study->evidence.profile->occupancy;
    int most = MIN(occupancy->blocks_by[LIMIT_WARPS], occupancy->blocks_by[LIMIT_BLOCKS]);
    return MIN((uint32_t)MIN(2 * occupancy->blocks, most), study->blocks->len);
}

static Room room_for(const Study *study, uint32_t blocks)
{
    const Room *room = &study->job.room;
    const BlockRecord *record = study->own->pdata[0];
    return (Room){blocks, MAX(room->places, blocks), MAX(room->warps, blocks * record->warp_count)};
}

static int compare_suspects(const void *first, const void *second)
{
    const Suspect *a = first, *b = second;
    return (a->share < b->share) - (a->share > b->share);
}

static bool rereads_shared(const Inquiry *inquiry)
{
    double loaded = 0, stored = 0;
    for (uint32_t pc = 0; pc < inquiry->kernel->sass->code->len; pc++) {
        const SassInstruction *in = sass_at(inquiry->kernel->sass, pc);
        double bytes = inquiry->estimate->sm.stalls[pc].of[STALL_SELECTED] * in->width;
        loaded += in->unit == UNIT_SHARED && in->role == ROLE_LOAD ? bytes : 0;
        stored += (in->unit == UNIT_SHARED && in->role == ROLE_STORE) || in->role == ROLE_ASYNC_COPY
                      ? bytes
                      : 0;
    }
    return stored > 0 && loaded > SHARED_REREADS * stored;
}

static void line_up(Inquiry *inquiry)
{
    inquiry->rereads_shared = rereads_shared(inquiry);
    for (uint32_t pc = 0; pc < inquiry->kernel->sass->code->len; pc++)
        inquiry->warp_cycles += stalls_total(&inquiry->estimate->sm.stalls[pc]);
    for (uint32_t pc = 0; pc < inquiry->kernel->sass->code->len; pc++)
        examine(inquiry, pc);
    const SmResult *sm = &inquiry->estimate->sm;
    if (roomier_residents(inquiry->study) > inquiry->study->job.room.blocks)
        suspect(inquiry, GAIN_OCCUPANCY, (Place){0}, 1 - sm_busiest_cycles(sm) / sm->cycles);
    GArray *suspects = inquiry->suspects;
    g_array_sort(suspects, compare_suspects);
    guint kept = 0;
    while (kept < MIN(suspects->len, MOST_TRIALS) &&
           g_array_index(suspects, Suspect, kept).share >= WORTHWHILE)
        kept++;
    g_array_set_size(suspects, kept);
}

static double seconds_of(const Study *study, const SmJob *job)
{
    g_auto(Estimate) estimate = study_run(study, job);
    return estimate.seconds;
}

static double seconds_without(const Inquiry *inquiry, const Suspect *suspect, SmJob job)
{
    guint length = inquiry->kernel->sass->code->len;
    g_autofree bool *applies = g_new(bool, length);
    for (guint pc = 0; pc < length; pc++)
        applies[pc] = !suspect->place.file || same_place(suspect->place, inquiry->places[pc]);
    Relief relief = {suspect->kind, applies};
    job.relief = &relief;
    if (suspect->kind == GAIN_OCCUPANCY)
        job.room = room_for(inquiry->study, roomier_residents(inquiry->study));
    return seconds_of(inquiry->study, &job);
}

/* No change to the accesses can spare the launch its first read and last write of each byte. */
static double least_seconds(const Study *study)
{
    return study->costs.launch_seconds +
           census_least_dram_cycles(study->regions, &study->costs) / study->costs.hertz;
}

static void tell(GArray *gains, const Study *study, const Estimate *estimate, Suspect suspect,
                 double seconds)
{
    Gain gain = {suspect.kind, g_intern_string(suspect.place.file), suspect.place.line,
                 MAX(seconds, least_seconds(study))};
    if (estimate->seconds - gain.seconds >= MAX(estimate->seconds * WORTHWHILE, WORTHWHILE_SECONDS))
        g_array_append_val(gains, gain);
}

static int compare_gains(const void *first, const void *second)
{
    const Gain *a = first, *b = second;
    return (a->seconds > b->seconds) - (a->seconds < b->seconds);
}

void gains_find(const DeviceModule *module, const Study *study, const Estimate *estimate,
                uint64_t instruction_budget, GArray *gains)
{
    const MachineKernel *kernel = study->evidence.kernel;
    g_autofree Place *places = g_new0(Place, kernel->sass->code->len);
    for (uint32_t pc = 0; pc < kernel->sass->code->len; pc++) {
        Place chain[1 + MAX_CALLERS] = {0};
        int count = places_of(module, kernel, pc, chain);
        /* A wrapper around one instruction says nothing, so its caller answers for it. */
        places[pc] = chain[count > 1 && is_wrapped(sass_at(kernel->sass, pc)) ? 1 : 0];
    }
    g_autoptr(GArray) suspects = g_array_new(FALSE, FALSE, sizeof(Suspect));
    Inquiry inquiry = {study, estimate, kernel, places, suspects, .warp_cycles = 1};
    line_up(&inquiry);

    /* Shorter runs have an error of their own, which cancels against one with nothing left out. */
    SmJob job = study->job;
    job.instruction_limit = MIN(job.instruction_limit, instruction_budget / (suspects->len + 1));
    bool is_shorter = suspects->len > 0 && job.instruction_limit < estimate->sm.instructions;
    double correction = is_shorter ? estimate->seconds / seconds_of(study, &job) : 1;
    for (guint i = 0; i < suspects->len; i++) {
        const Suspect *suspect = &g_array_index(suspects, Suspect, i);
        tell(gains, study, estimate, *suspect,
             correction * seconds_without(&inquiry, suspect, job));
    }
    /* Spread out, it cannot be quicker than one trip to memory and back. */
    const Costs *costs = &study->costs;
    double spread = costs->launch_seconds + estimate->saturated_seconds +
                    (costs->code_miss + 2 * costs->dram_latency) / costs->hertz;
    if (!kernel->ptx->reads_clock)
        tell(gains, study, estimate, (Suspect){.kind = GAIN_MORE_BLOCKS}, spread);
    g_array_sort(gains, compare_gains);
}
