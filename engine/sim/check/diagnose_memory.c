#include "engine/sim/check/diagnose.h"

#include "engine/sim/machine/control.h"
#include "engine/sim/ops/ops.h"

#include <inttypes.h>

enum { NULL_PAGE_BYTES = 1 << 24 };

/* Chooses among three wordings of a message, by what the access did. */
#define BY_ACTION(flags, read, wrote, updated) \
    ((flags)&ACCESS_ATOMIC ? (updated) : (flags)&ACCESS_WRITES ? (wrote) : (read))

/* An address as the learner would write it. */
typedef struct {
    char *array, *element; /* "y" and "y[1000]" */
    char *phrase;          /* the element, for a sentence */
    int64_t index;
    uint64_t length;
} Place;

static void place_clear(Place *place)
{
    g_free(place->array);
    g_free(place->element);
    g_free(place->phrase);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Place, place_clear)

static Place place_in(const char *array, int64_t offset, uint64_t bytes, int element_bytes,
                      bool flat)
{
    int64_t index = (offset < 0 ? offset - element_bytes + 1 : offset) / element_bytes;
    Place place = {
        .array = g_strdup(array), .index = index, .length = bytes / (uint64_t)element_bytes};
    bool is_scalar = index == 0 && place.length == 1 && !flat;
    place.element = is_scalar ? g_strdup(array) : g_strdup_printf("%s[%" PRId64 "]", array, index);
    /* PTX does not keep an array's dimensions, so only a pointer is shown with an index. */
    place.phrase = flat || is_scalar ? g_strdup(place.element)
                                     : g_strdup_printf("element %" PRId64 " of %s", index, array);
    return place;
}

const char *allocation_name(const GridPlan *plan, const Allocation *allocation, DevicePtr *origin)
{
    const KernelInfo *kernel = plan->launch->kernel;
    *origin = allocation->base;
    for (int i = 0; !allocation->name && i < kernel->parameter_count; i++) {
        const KernelParameter *parameter = &kernel->parameters[i];
        DevicePtr value;
        if (!parameter->name || parameter->size != sizeof value ||
            (size_t)parameter->offset + sizeof value > plan->launch->parameter_bytes)
            continue;
        memcpy(&value, (const char *)plan->launch->parameters + parameter->offset, sizeof value);
        if (value - allocation->base <= allocation->bytes) {
            *origin = value;
            return parameter->name;
        }
    }
    return allocation->name ? allocation->name : "buffer";
}

static Place global_place(const Warp *warp, const Request *request, const Allocation *allocation,
                          uint64_t address)
{
    DevicePtr origin;
    const char *name = allocation_name(plan_of(warp), allocation, &origin);
    int element =
        allocation->element_bytes ? allocation->element_bytes : request->detail->element_bytes;
    return place_in(name, (int64_t)(address - origin),
                    allocation->base + allocation->bytes - origin, element, true);
}

static const SharedVariable *shared_variable_of(const Warp *warp, const Request *request,
                                                uint32_t address)
{
    const DecodedKernel *kernel = warp->runner->kernel;
    return request->detail->variable < 0
               ? shared_variable_near(kernel, address)
               : &g_array_index(kernel->shared, SharedVariable, request->detail->variable);
}

static Place shared_place(const Warp *warp, const Request *request, uint32_t address)
{
    const SharedVariable *variable = shared_variable_of(warp, request, address);
    int element = request->detail->element_bytes;
    if (!variable)
        return place_in("shared memory", (int32_t)address, 0, element, false);
    g_autofree char *name = variable_source_name(variable->ptx->name);
    return place_in(name, (int32_t)(address - variable->address),
                    variable->dynamic ? plan_of(warp)->launch->dynamic_shared_bytes
                                      : variable->ptx->bytes,
                    element, false);
}

/* A bad address, with what its description needs. */
typedef struct {
    Finding *finding;
    const Warp *warp;
    const Request *request;
    uint64_t address;
    const char *thread;
    uint8_t flags;
} BadAddress;

static void describe_overrun(const BadAddress *bad, const Place *place, const char *advice)
{
    bad->finding->variable = g_strdup(place->element);
    if (place->index < 0)
        diagnose_describe(bad->finding,
                          "Which thread is at the edge, and what should it do in place of looking "
                          "at a neighbour that is not there?",
                          BY_ACTION(bad->flags, "%s read %s, before the start of %s.",
                                    "%s wrote %s, before the start of %s.",
                                    "%s atomically updated %s, before the start of %s."),
                          bad->thread, place->phrase, place->array);
    else if ((uint64_t)place->index < place->length)
        diagnose_describe(
            bad->finding, "Handle the last few elements one at a time.",
            BY_ACTION(bad->flags,
                      "%s read %d bytes starting at %s, but %s has only %" PRIu64 " elements.",
                      "%s wrote %d bytes starting at %s, but %s has only %" PRIu64 " elements.",
                      "%s atomically updated %d bytes starting at %s, but %s has only %" PRIu64
                      " elements."),
            bad->thread, bad->request->detail->width, place->phrase, place->array, place->length);
    else if (place->length == 1)
        diagnose_describe(bad->finding, advice,
                          BY_ACTION(bad->flags, "%s read %s, but %s has 1 element.",
                                    "%s wrote %s, but %s has 1 element.",
                                    "%s atomically updated %s, but %s has 1 element."),
                          bad->thread, place->phrase, place->array);
    else
        diagnose_describe(bad->finding, advice,
                          BY_ACTION(bad->flags, "%s read %s, but %s has %" PRIu64 " elements.",
                                    "%s wrote %s, but %s has %" PRIu64 " elements.",
                                    "%s atomically updated %s, but %s has %" PRIu64 " elements."),
                          bad->thread, place->phrase, place->array, place->length);
}

static void describe_misaligned(const BadAddress *bad, const char *array)
{
    int width = bad->request->detail->width;
    diagnose_describe(
        bad->finding,
        "The GPU faults unless an address is a multiple of the size of the access. Was a "
        "pointer moved by a few elements and then cast to a wider type?",
        BY_ACTION(
            bad->flags, "%s read %d bytes of %s at an address %d bytes past a multiple of %d.",
            "%s wrote %d bytes of %s at an address %d bytes past a multiple of %d.",
            "%s atomically updated %d bytes of %s at an address %d bytes past a multiple of %d."),
        bad->thread, width, array, (int)(bad->address % (uint64_t)width), width);
}

static void describe_wild(const BadAddress *bad)
{
    if (bad->address < NULL_PAGE_BYTES)
        diagnose_describe(bad->finding,
                          "Did the allocation succeed, and was its pointer passed to the kernel?",
                          BY_ACTION(bad->flags, "%s read memory through a null pointer.",
                                    "%s wrote memory through a null pointer.",
                                    "%s atomically updated memory through a null pointer."),
                          bad->thread);
    else if (bad->address >= SIM_ADDRESS_START / 2 && bad->address < SIM_ADDRESS_END)
        diagnose_describe(
            bad->finding,
            "The index is huge. Did it overflow, or did an unsigned value go below zero?",
            BY_ACTION(bad->flags, "%s read memory far outside every allocation.",
                      "%s wrote memory far outside every allocation.",
                      "%s atomically updated memory far outside every allocation."),
            bad->thread);
    else
        diagnose_describe(
            bad->finding,
            "A kernel cannot reach ordinary host memory. Allocate with cudaMalloc, copy "
            "the data there with cudaMemcpy, and pass that pointer.",
            BY_ACTION(bad->flags, "%s read memory at an address that is not device memory.",
                      "%s wrote memory at an address that is not device memory.",
                      "%s atomically updated memory at an address that is not device memory."),
            bad->thread);
}

static void describe_global(const BadAddress *bad, MistakeKind kind, const Allocation *allocation)
{
    g_auto(Place) place = global_place(bad->warp, bad->request, allocation, bad->address);
    if (kind == MISTAKE_GLOBAL_MISALIGNED) {
        describe_misaligned(bad, place.array);
    } else if (kind == MISTAKE_WRONG_DEVICE) {
        diagnose_describe(
            bad->finding,
            "Call cudaSetDevice before allocating and before launching, copy the data "
            "across, or allow this with cudaDeviceEnablePeerAccess.",
            BY_ACTION(bad->flags, "%s on GPU %d read %s, which is in the memory of GPU %d.",
                      "%s on GPU %d wrote %s, which is in the memory of GPU %d.",
                      "%s on GPU %d atomically updated %s, which is in the memory of GPU %d."),
            bad->thread, plan_of(bad->warp)->launch->gpu, place.array, allocation->gpu);
    } else if (allocation->data) {
        describe_overrun(bad, &place,
                         "A GPU seldom notices this: it reads or overwrites whatever lies there. A "
                         "launch usually has spare threads. Which ones should do nothing?");
    } else {
        bad->finding->variable = g_strdup(place.element);
        diagnose_describe(
            bad->finding,
            "The memory may already belong to another allocation. Free it after the last "
            "kernel that uses it.",
            BY_ACTION(bad->flags, "%s read %s, but %s has been freed.",
                      "%s wrote %s, but %s has been freed.",
                      "%s atomically updated %s, but %s has been freed."),
            bad->thread, place.phrase, place.array);
    }
}

static void describe_shared(const BadAddress *bad, MistakeKind kind)
{
    g_auto(Place) place = shared_place(bad->warp, bad->request, (uint32_t)bad->address);
    const SharedVariable *variable =
        shared_variable_of(bad->warp, bad->request, (uint32_t)bad->address);
    if (kind == MISTAKE_SHARED_MISALIGNED)
        describe_misaligned(bad, place.array);
    else if (variable && variable->dynamic)
        describe_overrun(bad, &place,
                         "An extern __shared__ array gets its size, in bytes, from the third "
                         "value in <<<blocks, threads, bytes>>>.");
    else
        describe_overrun(
            bad, &place,
            "A shared array is private to one block, so its index should come "
            "from threadIdx, not from the position in the whole grid. Is it large enough?");
}

static FindingKind finding_kind_of(MistakeKind kind, const Allocation *nearest)
{
    switch (kind) {
    case MISTAKE_GLOBAL_MISALIGNED:
    case MISTAKE_SHARED_MISALIGNED:
    case MISTAKE_LOCAL_MISALIGNED: return FINDING_MISALIGNED;
    case MISTAKE_WRONG_DEVICE: return FINDING_WRONG_DEVICE;
    case MISTAKE_GLOBAL_OVERRUN:
        return nearest->data ? FINDING_OUT_OF_BOUNDS : FINDING_USE_AFTER_FREE;
    default: return FINDING_OUT_OF_BOUNDS;
    }
}

void diagnose_bad_address(const Mistake *mistake)
{
    Warp *warp = mistake->warp;
    const Allocation *nearest = memory_nearest(&plan_of(warp)->simulator->memory, mistake->address);
    Finding *finding = diagnose_begin(warp, mistake->in->line,
                                      finding_kind_of(mistake->kind, nearest), SEVERITY_ERROR, 1);
    if (!finding)
        return;
    g_autofree char *thread = diagnose_lane_name(warp, first_lane(mistake->lanes));
    BadAddress bad = {finding,          warp,   mistake->request,
                      mistake->address, thread, mistake->request->detail->flags};
    switch (mistake->kind) {
    case MISTAKE_WILD_ADDRESS: describe_wild(&bad); break;
    case MISTAKE_SHARED_MISALIGNED:
    case MISTAKE_SHARED_OVERRUN: describe_shared(&bad, mistake->kind); break;
    case MISTAKE_LOCAL_MISALIGNED: describe_misaligned(&bad, "a local variable"); break;
    case MISTAKE_LOCAL_OVERRUN:
        diagnose_describe(
            finding, "Check the index against the size of the array that the function declares.",
            BY_ACTION(bad.flags, "%s read outside a local array.",
                      "%s wrote outside a local array.",
                      "%s atomically updated outside a local array."),
            thread);
        break;
    default: describe_global(&bad, mistake->kind, nearest);
    }
}

void diagnose_early_access(Warp *warp, const Request *request, uint32_t lane, uint32_t address,
                           AsyncWork work)
{
    Finding *finding =
        diagnose_begin(warp, request->in->line, FINDING_MISSING_WAIT, SEVERITY_ERROR, 1);
    if (!finding)
        return;
    g_auto(Place) place = shared_place(warp, request, address);
    g_autofree char *thread = diagnose_lane_name(warp, lane);
    g_autofree char *opening =
        g_strdup_printf(BY_ACTION(request->detail->flags, "%s read %s too early.",
                                  "%s wrote %s too early.", "%s atomically updated %s too early."),
                        thread, place.phrase);
    finding->variable = g_strdup(place.element);
    diagnose_describe_early(finding, warp, lane, work, opening);
}

void diagnose_uninitialized(Warp *warp, const Request *request, uint32_t lanes,
                            const Allocation *allocation, uint64_t offset)
{
    /* Of several atomics only the first finds nothing there, so their order matters. */
    if (allocation && (request->detail->flags & ACCESS_ATOMIC) && !grid_require_serial(warp))
        return;
    /* In a scan, what spare lanes at the top hold never reaches the lanes below. */
    uint32_t sound = request->mask & ~lanes;
    bool spare = sound && sound < 1U << first_lane(lanes) && feeds_upward_shuffle(request->in);
    Finding *finding = diagnose_begin(warp, request->in->line, FINDING_UNINITIALIZED,
                                      spare ? SEVERITY_WARNING : SEVERITY_ERROR, lane_count(lanes));
    if (!finding)
        return;
    g_auto(Place) place = allocation
                              ? global_place(warp, request, allocation, allocation->base + offset)
                              : shared_place(warp, request, (uint32_t)offset);
    finding->variable = g_strdup(place.element);
    g_autofree char *thread = diagnose_lane_name(warp, first_lane(lanes));
    diagnose_describe(finding,
                      allocation
                          ? "New device memory holds whatever was there before. Was all of it "
                            "copied or set first? Sizes in cudaMemcpy and cudaMemset are in bytes."
                          : "Shared memory starts with whatever an earlier block left there. "
                            "Which thread should write this element, also in a partial tile?",
                      request->detail->flags & ACCESS_ATOMIC
                          ? "%s atomically updated %s, which nothing has written."
                          : "%s read %s, which nothing has written.",
                      thread, place.phrase);
}

static const char *race_advice(const AccessRecord *earlier, const AccessRecord *later,
                               bool harmless)
{
    if (harmless)
        return "Every store puts the same value there, so the result is the same in any order. One "
               "thread would do.";
    if (earlier->block != later->block)
        return "Blocks run in any order and __syncthreads() does not reach across them. Give each "
               "element one owner, use an atomic, or split the work into two launches. Data passed "
               "through a flag or a lock needs __threadfence() first.";
    if ((earlier->flags | later->flags) & ACCESS_BULK)
        return "One of the two is a bulk copy or a wgmma. Read a tile only after waiting for its "
               "mbarrier, and start such work only when every thread is done with the tile.";
    if (earlier->pc == later->pc)
        return "Only one of the values survives. Give each thread its own element, or use an "
               "atomic.";
    if (earlier->warp == later->warp)
        return "Since Volta the lanes of a warp need not move in step. Put __syncwarp() or "
               "__syncthreads() between the two accesses, or use an atomic if they update one "
               "value.";
    return "Warps run in any order, so the result can change from run to run. Put __syncthreads() "
           "between the two accesses, or use an atomic if they update one value.";
}

/* Takes the leading thread, the element, the other thread and its line. Of two accesses that race,
 * the one that does not lead always writes, and at most one is atomic. */
static const char *race_wording(uint8_t leading_flags, uint8_t other_flags)
{
    g_assert(other_flags & ACCESS_WRITES);
    if (other_flags & ACCESS_ATOMIC)
        return leading_flags & ACCESS_WRITES ? "%s wrote %s, and %s atomically updated it on line "
                                               "%d. Nothing decides which comes first."
                                             : "%s read %s, and %s atomically updated it on line "
                                               "%d. Nothing decides which comes first.";
    return BY_ACTION(
        leading_flags, "%s read %s, and %s wrote it on line %d. Nothing decides which comes first.",
        "%s wrote %s, and %s wrote it on line %d. Nothing decides which comes first.",
        "%s atomically updated %s, and %s wrote it on line %d. Nothing decides which comes first.");
}

static bool is_within_warp(const Finding *race)
{
    return race->accesses[0].warp == race->accesses[1].warp &&
           memcmp(&race->accesses[0].block, &race->accesses[1].block, sizeof(Dim3)) == 0;
}

void diagnose_race(const Visit *visit, const AccessRecord *earlier, uint32_t earlier_lane,
                   uint32_t lane, uint64_t offset, bool harmless)
{
    Warp *warp = visit->warp;
    const GridPlan *plan = plan_of(warp);
    const AccessRecord *later =
        &visit->shadow->accesses[visit->access - visit->shadow->first_access];
    if (earlier->block != later->block && !grid_require_serial(warp))
        return;
    /* The read is what goes wrong, so it leads. */
    const AccessRecord *accesses[] = {earlier, later};
    const uint32_t lanes[] = {earlier_lane, lane};
    int lead = earlier->flags & ACCESS_WRITES ? 1 : 0;
    uint32_t line = warp->runner->code[accesses[lead]->pc].line;
    Severity severity = harmless ? SEVERITY_WARNING : SEVERITY_ERROR;
    Finding *finding = diagnose_begin(warp, line, FINDING_RACE, severity, 1);
    /* A pair from two warps is the better example: it shows that __syncwarp() would not do. */
    if (!finding && earlier->warp != later->warp)
        finding = diagnose_rewrite(warp, line, FINDING_RACE, severity, is_within_warp);
    if (!finding)
        return;
    g_auto(Place) place = visit->allocation ? global_place(warp, visit->request, visit->allocation,
                                                           visit->allocation->base + offset)
                                            : shared_place(warp, visit->request, (uint32_t)offset);
    g_auto(GStrv) names = g_new0(char *, 3);
    finding->access_count = 2;
    for (int i = 0; i < 2; i++) {
        finding->accesses[i] = diagnose_access(plan, accesses[i], lanes[i]);
        names[i] = diagnose_thread_name(plan, accesses[i]->block, accesses[i]->warp, lanes[i]);
    }
    finding->variable = g_strdup(place.element);
    diagnose_describe(finding, race_advice(earlier, later, harmless),
                      race_wording(accesses[lead]->flags, accesses[!lead]->flags), names[lead],
                      place.phrase, names[!lead], finding->accesses[!lead].line);
}

void diagnose_untracked(Warp *warp)
{
    Finding *finding = diagnose_begin(warp, NO_LINE, FINDING_UNSUPPORTED, SEVERITY_WARNING, 0);
    if (finding)
        diagnose_describe(finding, "Run a smaller size to have all of it checked.",
                          "%s is too long to check to its end for races in global memory.",
                          plan_of(warp)->launch->kernel->name);
}
