#include "engine/report/cycles_json.h"

#include <math.h>

/* Four places are more than the model knows, and keep reports short. */
static void code_share(Codec codec, const char *key, double *share)
{
    double rounded = round(*share * 1e4) / 1e4;
    if (codec.reading || rounded > 0)
        code_double(codec, key, codec.reading ? share : &rounded);
}

static void code_stalls(Codec codec, StallMix *stalls)
{
    codec = code_object(codec, "stalls");
    for (Stall stall = 0; stall < STALL_COUNT; stall++)
        code_share(codec, stall_name(stall), &stalls->of[stall]);
}

static void code_place(Codec codec, const char **file, int *line)
{
    g_autofree char *copy = g_strdup(*file);
    code_string(codec, "file", &copy);
    *file = g_intern_string(copy);
    code_int(codec, "line", line);
}

void code_line_cycles(Codec codec, LineProfile *line)
{
    code_stalls(codec, &line->stalls);
    code_share(codec, "time_share", &line->time_share);
    code_share(codec, "called_time_share", &line->called_time_share);
}

static void code_traffic(Codec codec, MemoryTraffic *traffic)
{
    code_double(codec, "shared_bytes", &traffic->shared_bytes);
    code_double(codec, "l1_read_bytes", &traffic->l1_read_bytes);
    code_double(codec, "l1_write_bytes", &traffic->l1_write_bytes);
    code_double(codec, "l1_hit_rate", &traffic->l1_hit_rate);
    code_double(codec, "l2_read_bytes", &traffic->l2_read_bytes);
    code_double(codec, "l2_write_bytes", &traffic->l2_write_bytes);
    code_double(codec, "l2_hit_rate", &traffic->l2_hit_rate);
    code_double(codec, "dram_read_bytes", &traffic->dram_read_bytes);
    code_double(codec, "dram_write_bytes", &traffic->dram_write_bytes);
}

static void code_gain(Codec codec, Gain *gain)
{
    CODE_ENUM(codec, "kind", gain->kind, gain_kind_name, GAIN_KIND_COUNT);
    code_place(codec, &gain->file, &gain->line);
    code_double(codec, "seconds", &gain->seconds);
}

static void code_row(Codec codec, MachineRow *row)
{
    code_string(codec, "text", &row->text);
    code_string(codec, "ptx", &row->ptx);
    code_place(codec, &row->file, &row->line);
    code_u64(codec, "runs", &row->runs);
    code_share(codec, "time_share", &row->time_share);
    code_stalls(codec, &row->stalls);
}

/* Tens of thousands of spans would swamp a report as objects, so they go as one block of bytes.
 * Only a worker of the same program reads that back. */
static void code_schedule(Codec codec, GArray *schedule)
{
    g_autofree char *text = NULL;
    if (!codec.reading && schedule->len)
        text = g_base64_encode((const guchar *)schedule->data, schedule->len * sizeof(WarpSpan));
    code_string(codec, "schedule", &text);
    if (!codec.reading || !text)
        return;
    gsize bytes;
    g_autofree WarpSpan *spans = (WarpSpan *)(void *)g_base64_decode(text, &bytes);
    for (size_t i = 0; i < bytes / sizeof *spans; i++)
        if (spans[i].stall < STALL_COUNT)
            g_array_append_val(schedule, spans[i]);
}

void code_launch_cycles(Codec codec, Profile *launch)
{
    if (!code_has(codec, "cycle_model", launch->cycles != NULL))
        return;
    CycleProfile *cycles = launch->cycles = launch->cycles ?: cycle_profile_new();
    code_stalls(codec, &cycles->stalls);

    codec = code_object(codec, "cycle_model");
    code_double(codec, "clock_hertz", &cycles->clock_hertz);
    code_bool(codec, "compared_with_hardware", &cycles->compared);
    code_u64(codec, "blocks_followed", &cycles->blocks);
    code_traffic(code_object(codec, "traffic"), &cycles->traffic);
    Codec use = code_object(codec, "use");
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++)
        code_share(use, resource_name(resource), &cycles->use[resource]);
    g_array_set_size(cycles->gains, code_list(codec, "gains", cycles->gains->len));
    for (guint i = 0; i < cycles->gains->len; i++)
        code_gain(code_item(codec, "gains", i), &g_array_index(cycles->gains, Gain, i));
    if (!codec.complete)
        return;
    g_array_set_size(cycles->code, code_list(codec, "code", cycles->code->len));
    for (guint i = 0; i < cycles->code->len; i++)
        code_row(code_item(codec, "code", i), &g_array_index(cycles->code, MachineRow, i));
    code_schedule(codec, cycles->schedule);
}
