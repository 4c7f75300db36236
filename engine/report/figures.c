#include "engine/report/figures.h"

#include <math.h>
#include <string.h>

Totals totals_of(Profile *const *launches, guint count)
{
    Totals totals = {.launch_count = (int)count};
    for (guint i = 0; i < count; i++) {
        const Profile *launch = launches[i];
        counters_add(&totals.counters, &launch->counters);
        totals.registers = MAX(totals.registers, launch->registers);
        totals.spill_bytes = MAX(totals.spill_bytes, launch->spill_bytes);
        totals.stack_bytes = MAX(totals.stack_bytes, launch->stack_bytes);
        totals.shared_bytes = MAX(totals.shared_bytes, launch->shared_bytes);
        totals.modelled_seconds += launch->modelled_seconds;
        totals.saturated_seconds += launch->saturated_seconds;
        if (i == 0 || launch->occupancy.warps < totals.resident_warps) {
            totals.resident_warps = launch->occupancy.warps;
            totals.occupancy =
                (double)launch->occupancy.warps / MAX(launch->occupancy.max_warps, 1);
        }
    }
    return totals;
}

static double seconds_on_lines(const Profile *launch)
{
    return launch->cycles && launch->lines->len > 0 ? launch->modelled_seconds : 0;
}

static void add_to_line(LineProfile *sum, const LineProfile *line, double weight)
{
    counters_add(&sum->counters, &line->counters);
    sum->ptx = sum->ptx ? sum->ptx : line->ptx;
    sum->time_share += weight * line->time_share;
    sum->called_time_share += weight * line->called_time_share;
    stalls_add(&sum->stalls, &line->stalls, weight * line_whole_time_share(line));
}

GArray *lines_of(Profile *const *launches, guint count)
{
    double seconds = 0;
    for (guint i = 0; i < count; i++)
        seconds += seconds_on_lines(launches[i]);
    GArray *sums = g_array_new(FALSE, FALSE, sizeof(LineProfile));
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < count; i++) {
        double weight = seconds > 0 ? seconds_on_lines(launches[i]) / seconds : 0;
        for (guint j = 0; j < launches[i]->lines->len; j++) {
            const LineProfile *line = &g_array_index(launches[i]->lines, LineProfile, j);
            if (!line->file || line->line <= 0)
                continue;
            g_autofree char *key = g_strdup_printf("%d:%s", line->line, line->file);
            guint number = GPOINTER_TO_UINT(g_hash_table_lookup(places, key));
            if (number == 0) {
                LineProfile empty = {.file = line->file, .line = line->line};
                number = g_array_append_val(sums, empty)->len;
                g_hash_table_insert(places, g_steal_pointer(&key), GUINT_TO_POINTER(number));
            }
            add_to_line(&g_array_index(sums, LineProfile, number - 1), line, weight);
        }
    }
    for (guint i = 0; i < sums->len; i++) {
        LineProfile *sum = &g_array_index(sums, LineProfile, i);
        sum->stalls = stalls_as_shares(&sum->stalls);
    }
    return sums;
}

/* An SM issues four instructions in a cycle, or moves a wavefront or a sector. */
double counters_cost(const Counters *c)
{
    return (double)c->warp_instructions / SCHEDULERS_PER_SM +
           (double)(c->shared_wavefronts + c->global_load_sectors + c->global_store_sectors +
                    c->global_atomics);
}

/* Work that was not done wasted nothing. */
static double ratio(uint64_t cost, uint64_t ideal)
{
    return ideal > 0 ? (double)cost / (double)ideal : 1;
}

static double excess(uint64_t cost, uint64_t ideal)
{
    return (double)cost - (double)ideal;
}

/* Defines a function of the totals `t`, whose counters are `c`. */
#define FORMULA(name, expression)                       \
    static double name(const Totals *t)                 \
    {                                                   \
        G_GNUC_UNUSED const Counters *c = &t->counters; \
        return (double)(expression);                    \
    }

FORMULA(load_sector_ratio, ratio(c->global_load_sectors, c->global_load_sectors_ideal))
FORMULA(load_waste, excess(c->global_load_sectors, c->global_load_sectors_ideal))
FORMULA(store_sector_ratio, ratio(c->global_store_sectors, c->global_store_sectors_ideal))
FORMULA(store_waste, excess(c->global_store_sectors, c->global_store_sectors_ideal))
FORMULA(sector_ratio, ratio(c->global_load_sectors + c->global_store_sectors,
                            c->global_load_sectors_ideal + c->global_store_sectors_ideal))
FORMULA(sector_waste, load_waste(t) + store_waste(t))
FORMULA(bank_conflict_ratio, ratio(c->shared_wavefronts, c->shared_wavefronts_ideal))
FORMULA(bank_waste, excess(c->shared_wavefronts, c->shared_wavefronts_ideal))
FORMULA(lane_efficiency, ratio(c->active_lanes, WARP_SIZE * c->warp_instructions))
FORMULA(idle_lanes, excess(WARP_SIZE * c->warp_instructions, c->active_lanes))
FORMULA(global_bytes, (c->global_load_sectors + c->global_store_sectors) * SECTOR_BYTES)
FORMULA(dram_bytes, c->dram_read_bytes + c->dram_write_bytes)
FORMULA(local_bytes, c->local_load_bytes + c->local_store_bytes)
FORMULA(flops, c->fp16_flops + c->fp32_flops + c->fp64_flops + c->tensor_flops)
FORMULA(intensity, flops(t) / MAX(global_bytes(t), 1))
FORMULA(registers, t->registers)
FORMULA(spill_bytes, t->spill_bytes)
FORMULA(stack_bytes, t->stack_bytes)
FORMULA(shared_bytes, t->shared_bytes)
FORMULA(occupancy, t->occupancy)
FORMULA(resident_warps, t->resident_warps)
FORMULA(modelled_seconds, t->modelled_seconds)
FORMULA(launch_count, t->launch_count)

#define FIGURE(formula) .name = #formula, .value = formula

static const char coalesce[] =
    "Memory moves in 32-byte sectors. Have neighbouring lanes touch neighbouring addresses.";
static const char spread[] =
    "Lanes that need different words of one bank take turns. Word w is in bank w mod 32.";
static const char converge[] =
    "A warp runs each side of a branch in turn, while the other lanes idle.";

const Figure figures[] = {
    {FIGURE(load_sector_ratio), .sign = "×", .unit = "the fewest sectors for these loads",
     .blame = load_waste, .advice = coalesce},
    {FIGURE(store_sector_ratio), .sign = "×", .unit = "the fewest sectors for these stores",
     .blame = store_waste, .advice = coalesce},
    {FIGURE(sector_ratio), .sign = "×", .unit = "the fewest sectors", .blame = sector_waste,
     .advice = coalesce},
    {FIGURE(bank_conflict_ratio), .sign = "×", .unit = "the fewest shared-memory wavefronts",
     .blame = bank_waste, .advice = spread},
    {FIGURE(lane_efficiency), .sign = "%", .unit = "of lanes active", .blame = idle_lanes,
     .advice = converge},
    {FIGURE(global_bytes), .unit = "bytes of global loads and stores", .blame = global_bytes},
    {FIGURE(dram_bytes), .unit = "bytes to and from DRAM", .is_modelled = true},
    {FIGURE(local_bytes), .unit = "bytes of local-memory traffic", .blame = local_bytes},
    {FIGURE(flops), .unit = "floating-point operations", .blame = flops},
    {FIGURE(intensity), .unit = "operations a byte of global traffic", .blame = global_bytes},
    {FIGURE(registers), .unit = "registers a thread"},
    {FIGURE(spill_bytes), .unit = "bytes of register spills"},
    {FIGURE(stack_bytes), .unit = "bytes of local memory a thread"},
    {FIGURE(shared_bytes), .unit = "bytes of shared memory a block"},
    {FIGURE(occupancy), .unit = "occupancy", .sign = "%"},
    {FIGURE(resident_warps), .unit = "resident warps an SM"},
    {FIGURE(modelled_seconds), .unit = "seconds", .is_modelled = true},
    {FIGURE(launch_count), .unit = "launches"},
    {0},
};

const Figure *figure_find(const char *name)
{
    for (const Figure *figure = figures; figure->name; figure++)
        if (g_str_equal(figure->name, name))
            return figure;
    return NULL;
}

CounterId counter_find(const char *name)
{
    CounterId id = 0;
    while (id < COUNTER_COUNT && !g_str_equal(counter_name(id), name))
        id++;
    return id;
}

Spelt spell_number(double value)
{
    Spelt spelt;
    if (!(fabs(value) >= 999.5 && fabs(value) < 1e18)) {
        g_snprintf(spelt.text, sizeof spelt.text, "%.3g", value);
        return spelt;
    }
    int length = g_snprintf(spelt.text, sizeof spelt.text, "%.0f", value);
    for (int at = length - 3; at > (value < 0); at -= 3) {
        memmove(spelt.text + at + 1, spelt.text + at, strlen(spelt.text + at) + 1);
        spelt.text[at] = ',';
    }
    return spelt;
}

Spelt spell_seconds(double seconds)
{
    double scale = seconds < 1e-3 ? 1e6 : seconds < 1 ? 1e3 : 1;
    Spelt spelt = spell_number(seconds * scale);
    g_strlcat(spelt.text, scale == 1e6 ? " µs" : scale == 1e3 ? " ms" : " s", sizeof spelt.text);
    return spelt;
}

Spelt spell_bytes(double bytes)
{
    g_autofree char *size = g_format_size_full((uint64_t)bytes, G_FORMAT_SIZE_IEC_UNITS);
    g_autoptr(GString) plain = g_string_new(size);
    g_string_replace(plain, "\u00a0", " ", 0);
    Spelt spelt;
    g_strlcpy(spelt.text, plain->str, sizeof spelt.text);
    return spelt;
}

GPtrArray *launches_by_kernel(const GPtrArray *launches)
{
    GPtrArray *lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < launches->len; i++) {
        Profile *launch = launches->pdata[i];
        GPtrArray *list = g_hash_table_lookup(by_name, launch->kernel);
        if (!list) {
            list = g_ptr_array_new();
            g_ptr_array_add(lists, list);
            g_hash_table_insert(by_name, launch->kernel, list);
        }
        g_ptr_array_add(list, launch);
    }
    return lists;
}
