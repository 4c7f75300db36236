#include "engine/report/cycles.h"

static void row_clear(void *pointer)
{
    MachineRow *row = pointer;
    g_free(row->text);
    g_free(row->ptx);
}

CycleProfile *cycle_profile_new(void)
{
    CycleProfile *cycles = g_new0(CycleProfile, 1);
    cycles->code = g_array_new(FALSE, TRUE, sizeof(MachineRow));
    g_array_set_clear_func(cycles->code, row_clear);
    cycles->schedule = g_array_new(FALSE, TRUE, sizeof(WarpSpan));
    cycles->gains = g_array_new(FALSE, TRUE, sizeof(Gain));
    return cycles;
}

void cycle_profile_free(CycleProfile *cycles)
{
    if (!cycles)
        return;
    g_array_unref(cycles->code);
    g_array_unref(cycles->schedule);
    g_array_unref(cycles->gains);
    g_free(cycles);
}

const char *resource_name(Resource resource)
{
#define AS_NAME(id, name) name,
    return (const char *[]){RESOURCES(AS_NAME)}[resource];
}

const char *gain_kind_name(GainKind kind)
{
    static const char *const names[GAIN_KIND_COUNT] = {
        [GAIN_BANK_CONFLICTS] = "bank-conflicts", [GAIN_COALESCING] = "coalescing",
        [GAIN_PREFETCHING] = "prefetching",       [GAIN_ATOMICS] = "atomics",
        [GAIN_SLOW_MATH] = "slow-math",           [GAIN_BARRIER] = "barrier",
        [GAIN_LOCAL_MEMORY] = "local-memory",     [GAIN_OCCUPANCY] = "occupancy",
        [GAIN_MORE_BLOCKS] = "more-blocks",       [GAIN_REUSE] = "reuse",
    };
    return names[kind];
}
