/* A module's twin is the same source built with -G (compile/twin.h). It has the types and names
 * that optimised PTX lacks, and all the steps that the optimiser folded away. */
#pragma once

#include "engine/dwarf/dwarf.h"
#include "engine/sim/machine/module.h"

struct ModuleTwin {
    DeviceModule *module; /* both are NULL if there is no such build */
    Dwarf *dwarf;
};

/* NULL if there is none. The first call may run the compiler, and so fork: no other thread may be
 * at work then. */
const ModuleTwin *twin_of(DeviceModule *module);
void twin_free(ModuleTwin *twin);

/* The other build's symbol for a kernel or a variable; `symbol` itself if it has none. */
const char *twin_symbol(const PtxModule *other, const char *symbol);

/* The type of a __shared__, __device__ or __constant__ variable; NULL if it is not known. */
const DwarfType *twin_variable_type(const ModuleTwin *twin, const char *symbol, uint64_t bytes);
/* What it says of one of the kernel's parameters; may be NULL. `twin` may be NULL for both. */
const DwarfVariable *twin_parameter(const ModuleTwin *twin, const KernelInfo *kernel,
                                    const KernelParameter *parameter);
