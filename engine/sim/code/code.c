#include "engine/sim/code/code.h"

DecodedKernel *kernel_new(const AccessHandlers *access)
{
    DecodedKernel *kernel = g_new(DecodedKernel, 1);
    *kernel = (DecodedKernel){
        .code = g_array_new(FALSE, TRUE, sizeof(Instruction)),
        .lines = g_array_new(FALSE, TRUE, sizeof(SourceLine)),
        .counted = g_array_new(FALSE, TRUE, sizeof(CountedInstruction)),
        .shared = g_array_new(FALSE, TRUE, sizeof(SharedVariable)),
        .basic_blocks = g_array_new(FALSE, TRUE, sizeof(DecodedBasicBlock)),
        .functions = g_ptr_array_new(),
        .storage = g_ptr_array_new_with_free_func(g_free),
        .access = access,
        .plane_count = FIRST_REGISTER_PLANE,
        .predicate_count = FIRST_REGISTER_PREDICATE,
        .narrowest_shared_store = sizeof(uint32_t),
        .atomics_commute = true,
    };
    return kernel;
}

void kernel_free(DecodedKernel *kernel)
{
    g_array_unref(kernel->code);
    g_array_unref(kernel->lines);
    g_array_unref(kernel->counted);
    g_array_unref(kernel->shared);
    g_array_unref(kernel->basic_blocks);
    g_ptr_array_unref(kernel->functions);
    g_ptr_array_unref(kernel->storage);
    g_aligned_free(kernel->constants);
    g_free(kernel);
}

const SharedVariable *shared_variable_near(const DecodedKernel *kernel, uint32_t address)
{
    const SharedVariable *nearest = NULL;
    for (guint i = 0; i < kernel->shared->len; i++) {
        const SharedVariable *variable = &g_array_index(kernel->shared, SharedVariable, i);
        if (!nearest || (variable->address <= address && variable->address > nearest->address))
            nearest = variable;
    }
    return nearest;
}

int shared_variable_holding(const DecodedKernel *kernel, uint32_t address)
{
    for (guint i = 0; i < kernel->shared->len; i++) {
        const SharedVariable *variable = &g_array_index(kernel->shared, SharedVariable, i);
        if (address >= variable->address &&
            (variable->dynamic || address - variable->address < variable->ptx->bytes))
            return (int)i;
    }
    return NO_VARIABLE;
}
