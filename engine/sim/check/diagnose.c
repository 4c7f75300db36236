#include "engine/sim/check/diagnose.h"

static void placed_finding_clear(void *pointer)
{
    Finding *finding = &((PlacedFinding *)pointer)->finding;
    g_free(finding->message);
    g_free(finding->advice);
    g_free(finding->variable);
}

GArray *placed_findings_new(void)
{
    GArray *findings = g_array_new(FALSE, TRUE, sizeof(PlacedFinding));
    g_array_set_clear_func(findings, placed_finding_clear);
    return findings;
}

static PlacedFinding *find_placed(GArray *findings, uint32_t line, FindingKind kind,
                                  Severity severity)
{
    for (guint i = 0; i < findings->len; i++) {
        PlacedFinding *placed = &g_array_index(findings, PlacedFinding, i);
        if (placed->line == line && placed->finding.kind == kind &&
            placed->finding.severity == severity)
            return placed;
    }
    return NULL;
}

Finding *diagnose_begin(Warp *warp, uint32_t line, FindingKind kind, Severity severity,
                        uint32_t count)
{
    GArray *findings = runner_checks(warp->runner)->findings;
    if (warp->runner->stopped)
        return NULL;
    PlacedFinding *earlier = find_placed(findings, line, kind, severity);
    if (earlier) {
        earlier->finding.count += count;
        return NULL;
    }
    PlacedFinding placed = {
        {.kind = kind, .severity = severity, .count = count}, line, warp->block->index};
    if (line != NO_LINE) {
        SourceLine place = g_array_index(warp->runner->kernel->lines, SourceLine, line);
        placed.finding.file = (char *)place.file;
        placed.finding.line = place.line;
    }
    g_array_append_val(findings, placed);
    return &g_array_index(findings, PlacedFinding, findings->len - 1).finding;
}

Finding *diagnose_rewrite(Warp *warp, uint32_t line, FindingKind kind, Severity severity,
                          bool (*is_weak)(const Finding *))
{
    PlacedFinding *earlier =
        find_placed(runner_checks(warp->runner)->findings, line, kind, severity);
    if (!earlier || earlier->block != warp->block->index || !is_weak(&earlier->finding))
        return NULL;
    placed_finding_clear(earlier);
    return &earlier->finding;
}

/* "5", "(5, 1)" or "(5, 1, 0)". */
static char *position_text(Dim3 shape, uint64_t index)
{
    Dim3 at = dim3_position(shape, index);
    if (shape.z > 1)
        return g_strdup_printf("(%u, %u, %u)", at.x, at.y, at.z);
    return shape.y > 1 ? g_strdup_printf("(%u, %u)", at.x, at.y) : g_strdup_printf("%u", at.x);
}

char *diagnose_thread_name(const GridPlan *plan, uint32_t block, uint32_t warp, uint32_t lane)
{
    g_autofree char *in_block = position_text(plan->launch->block, warp * WARP_SIZE + lane);
    g_autofree char *in_grid = position_text(plan->launch->grid, block);
    return g_strdup_printf("thread %s of block %s", in_block, in_grid);
}

char *diagnose_lane_name(const Warp *warp, uint32_t lane)
{
    return diagnose_thread_name(plan_of(warp), warp->block->index, warp->index, lane);
}

FindingAccess diagnose_access(const GridPlan *plan, const AccessRecord *access, uint32_t lane)
{
    const Instruction *in = &g_array_index(plan->kernel->code, Instruction, access->pc);
    return (FindingAccess){.block = dim3_position(plan->launch->grid, access->block),
                           .thread =
                               dim3_position(plan->launch->block, access->warp * WARP_SIZE + lane),
                           .warp = access->warp,
                           .lane = (int)lane,
                           .line = g_array_index(plan->kernel->lines, SourceLine, in->line).line,
                           .writes = access->flags & ACCESS_WRITES};
}

void diagnose_describe(Finding *finding, const char *advice, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    finding->message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    finding->advice = g_strdup(advice);
}

static int compare_blocks(const void *a, const void *b)
{
    const PlacedFinding *first = *(PlacedFinding *const *)a, *second = *(PlacedFinding *const *)b;
    return (first->block > second->block) - (first->block < second->block);
}

/* A read that wins a race against the first write also finds nothing there. */
static bool is_symptom(const GPtrArray *all, const PlacedFinding *placed)
{
    for (guint i = 0; placed->finding.kind == FINDING_UNINITIALIZED && i < all->len; i++) {
        const PlacedFinding *other = all->pdata[i];
        if (other->line == placed->line && other->finding.kind == FINDING_RACE &&
            other->finding.severity == SEVERITY_ERROR)
            return true;
    }
    return false;
}

/* A mistake inside a small wrapper is usually made where the wrapper is called. */
static void add_with_caller(const DecodedKernel *kernel, const PlacedFinding *placed,
                            Findings *findings)
{
    Finding finding = placed->finding;
    int caller = placed->line == NO_LINE
                     ? 0
                     : g_array_index(kernel->lines, SourceLine, placed->line).called_from;
    g_autofree char *longer =
        caller ? g_strdup_printf("%s This was called from line %d.", finding.message, caller)
               : NULL;
    if (longer)
        finding.message = longer;
    findings_add(findings, &finding);
}

void diagnose_collect(const Grid *grid, Findings *findings)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (guint i = 0; i < grid->runners->len; i++) {
        GArray *own = runner_checks(grid->runners->pdata[i])->findings;
        for (guint j = 0; j < own->len; j++)
            g_ptr_array_add(all, &g_array_index(own, PlacedFinding, j));
    }
    g_ptr_array_sort(all, compare_blocks); /* stable */
    for (guint i = 0; i < all->len; i++) {
        const PlacedFinding *placed = all->pdata[i];
        if (!is_symptom(all, placed))
            add_with_caller(grid->plan->kernel, placed, findings);
    }
}
