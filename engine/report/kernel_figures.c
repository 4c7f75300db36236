#include "engine/report/kernel_figures.h"

#include "engine/report/figures.h"

static KernelFigures figures_of(const GPtrArray *launches)
{
    const Profile *longest = launches->pdata[0];
    double fastest = 0;
    bool has_cycles = false;
    for (guint i = 0; i < launches->len; i++) {
        const Profile *launch = launches->pdata[i];
        longest = launch->modelled_seconds > longest->modelled_seconds ? launch : longest;
        has_cycles |= launch->cycles != NULL;
        if (launch->measured_seconds > 0 && (fastest == 0 || launch->measured_seconds < fastest))
            fastest = launch->measured_seconds;
    }
    Totals totals = totals_of((Profile **)launches->pdata, launches->len);
    const Counters *counted = &totals.counters;
    KernelFigures kernel = {
        .figure = longest->counted ? FIGURE_MODELLED : FIGURE_MEASURED,
        .is_rough = longest->counted && !has_cycles,
        .seconds = longest->counted ? totals.modelled_seconds : fastest * launches->len,
        .launches = launches->len,
        .instructions = counted->warp_instructions,
        .sectors = counted->global_load_sectors + counted->global_store_sectors,
        .wavefronts = counted->shared_wavefronts,
        .dram_bytes = counted->dram_read_bytes + counted->dram_write_bytes,
        .registers = longest->registers,
        .shared_bytes = longest->shared_bytes,
        .occupancy = (double)longest->occupancy.warps / MAX(longest->occupancy.max_warps, 1)};
    g_strlcpy(kernel.name, longest->kernel, sizeof kernel.name);
    g_strlcpy(kernel.bottleneck, longest->bottleneck, sizeof kernel.bottleneck);
    return kernel;
}

static int longest_first(const void *a, const void *b)
{
    const KernelFigures *first = a, *second = b;
    return (first->seconds < second->seconds) - (first->seconds > second->seconds);
}

GArray *kernel_figures_of(const Report *report)
{
    g_autoptr(GPtrArray) groups = launches_by_kernel(report->launches);
    GArray *kernels = g_array_new(FALSE, TRUE, sizeof(KernelFigures));
    for (guint i = 0; i < groups->len; i++) {
        KernelFigures kernel = figures_of(groups->pdata[i]);
        g_array_append_val(kernels, kernel);
    }
    g_array_sort(kernels, longest_first);
    return kernels;
}

double kernel_figures_seconds(const GArray *kernels)
{
    double seconds = 0;
    for (guint i = 0; i < kernels->len; i++)
        seconds += g_array_index(kernels, KernelFigures, i).seconds;
    return seconds;
}

void kernel_figures_code(Codec codec, const char *key, GArray *kernels)
{
    g_array_set_size(kernels, code_list(codec, key, kernels->len));
    for (guint i = 0; i < kernels->len; i++) {
        Codec item = code_item(codec, key, i);
        KernelFigures *kernel = &g_array_index(kernels, KernelFigures, i);
        code_chars(item, "name", kernel->name, sizeof kernel->name);
        CODE_ENUM(item, "figure", kernel->figure, figure_kind_name, FIGURE_MODELLED + 1);
        code_bool(item, "rough", &kernel->is_rough);
        code_double(item, "seconds", &kernel->seconds);
        code_u64(item, "launches", &kernel->launches);
        code_int(item, "registers", &kernel->registers);
        code_int(item, "shared_bytes", &kernel->shared_bytes);
        code_double(item, "occupancy", &kernel->occupancy);
        if (kernel->figure == FIGURE_MEASURED)
            continue;
        code_chars(item, "bottleneck", kernel->bottleneck, sizeof kernel->bottleneck);
        code_u64(item, "warp_instructions", &kernel->instructions);
        code_u64(item, "global_sectors", &kernel->sectors);
        code_u64(item, "shared_wavefronts", &kernel->wavefronts);
        code_u64(item, "dram_bytes", &kernel->dram_bytes);
    }
}
