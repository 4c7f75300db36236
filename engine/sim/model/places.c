#include "engine/sim/model/places.h"

#include "engine/sim/model/follow/route.h"

static int location_of(const MachineKernel *kernel, uint32_t pc)
{
    uint32_t origin = kernel->provenance[pc].origin;
    return origin == NO_ORIGIN ? -1 : machine_counted(kernel, origin)->ptx->location;
}

static const PtxLocation *location_at(const DeviceModule *module, int location)
{
    return &g_array_index(module->ptx->locations, PtxLocation, location);
}

/* The compiler gives line 0 to what serves several lines. That goes with the code before it. */
static int known_location(const DeviceModule *module, const MachineKernel *kernel, uint32_t pc)
{
    for (uint32_t at = pc + 1; at-- > 0;) {
        int location = location_of(kernel, at);
        if (location >= 0 && module_source_line(module, location).line > 0)
            return location;
    }
    return -1;
}

int places_of(const DeviceModule *module, const MachineKernel *kernel, uint32_t pc,
              Place places[1 + MAX_CALLERS])
{
    int count = 0;
    for (int location = kernel->provenance[pc].in_helper ? -1 : known_location(module, kernel, pc);
         location >= 0 && count <= MAX_CALLERS;
         location = location_at(module, location)->inlined_at) {
        SourceLine line = module_source_line(module, location);
        Place place = {line.file, line.line};
        bool is_new = place.file && place.line > 0;
        for (int i = 0; i < count; i++)
            is_new &= !same_place(places[i], place);
        if (is_new)
            places[count++] = place;
    }
    return count;
}

static const Route *routine_called_at(const MachineKernel *kernel, uint32_t pc)
{
    return sass_at(kernel->sass, pc)->calls_helper ? roads_stretch_of(kernel->roads, pc)->helper
                                                   : NULL;
}

void places_charge_callers(const MachineKernel *kernel, StallMix *stalls)
{
    guint length = kernel->sass->code->len;
    for (uint32_t pc = 0; pc < length; pc++) {
        const Route *routine =
            kernel->provenance[pc].in_helper ? NULL : routine_called_at(kernel, pc);
        double calls = stalls[pc].of[STALL_SELECTED];
        for (guint i = 0; routine && calls > 0 && i < routine->stretches->len; i++) {
            const Stretch *stretch =
                roads_stretch(kernel->roads, g_array_index(routine->stretches, uint32_t, i));
            for (uint32_t at = stretch->start; at < stretch->end; at++)
                stalls_add(&stalls[pc], &stalls[at],
                           calls / MAX(stalls[at].of[STALL_SELECTED], calls));
        }
    }
    for (uint32_t pc = 0; pc < length; pc++)
        if (kernel->provenance[pc].in_helper)
            stalls[pc] = (StallMix){0};
}
