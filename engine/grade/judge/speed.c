/* Times the steps of a trial against a baseline. The baseline's steps are recorded in the same
 * trial, after the learner's, so that it can use the same buffers. */
#include "engine/grade/judge/speed.h"
#include "engine/grade/judge/record.h"
#include "engine/grade/lua/expect.h"
#include "engine/grade/trial/device_array.h"
#include "engine/report/figures.h"

#include <math.h>

/* Inputs are read once and outputs written once. An array without a name never reached the
 * learner's kernels. */
static double bytes_of_buffers(const Trial *trial)
{
    static const int passes[] = {
        [ROLE_INPUT] = 1, [ROLE_OUTPUT] = 1, [ROLE_INOUT] = 2, [ROLE_SCRATCH] = 0};
    double bytes = 0;
    for (guint i = 0; i < trial->device_arrays->len; i++) {
        const Array *array = g_array_index(trial->device_arrays, DeviceArray, i).array;
        if (*array->name)
            bytes += (double)array_bytes(array) * passes[array->role];
    }
    return bytes;
}

static void record_copy(lua_State *lua, Trial *trial, double bytes_moved)
{
    if (!(bytes_moved >= 2 && bytes_moved < 0x1p50))
        script_error(lua, "bytes", "a copy cannot move %g bytes", bytes_moved);
    AllocationRequest request = {.bytes = (size_t)(bytes_moved / 2)};
    GpuStep step = {.kind = STEP_COPY, .bytes = request.bytes};
    step.to = trial_allocate(lua, &request);
    step.from = trial_allocate(lua, &request);
    g_array_append_val(trial->steps, step);
}

/* Gives what to call the baseline. */
static const char *record_baseline(lua_State *lua, const Judging *judging, double bytes)
{
    Trial *trial = judging->trial;
    script_push_kept(lua, judging->spec->table);
    int table = lua_gettop(lua);
    const char *kind = script_string(lua, table, "baseline", NULL), *name = kind;
    trial->in_baseline = true;
    if (!kind) {
        name = "the baseline";
        lua_getfield(lua, table, "baseline");
        script_push_kept(lua, judging->spec->subject->table);
        record_push(lua, trial);
        lua_call(lua, 2, 0);
    } else if (g_str_equal(kind, "copy")) {
        name = "a device copy";
        record_copy(lua, trial, bytes);
    } else {
        trial->subject = kind;
        trial_call_run(lua);
        trial->subject = NULL;
    }
    trial->in_baseline = false;
    return script_string(lua, table, "baseline_name", name);
}

static Spelt spell_speed(double ratio)
{
    enum { SHOWN_AS_FACTOR = 2 };
    Spelt spelt;
    if (ratio >= SHOWN_AS_FACTOR)
        g_snprintf(spelt.text, sizeof spelt.text, "%.3g times", ratio);
    else
        g_snprintf(spelt.text, sizeof spelt.text, "%.4g%%", floor(1000 * ratio + 1e-6) / 10);
    return spelt;
}

/* "91.2% of the speed of a device copy (measured: 75 µs, 2,680 GB/s); at least 85% needed" */
static char *describe(const Measurement *timing, double ratio, double least)
{
    bool by_flops = timing->flops > 0;
    double rate = (by_flops ? timing->flops / 1e12 : timing->bytes / 1e9) / timing->seconds;
    Spelt speed = spell_speed(ratio);
    return g_strdup_printf("%s%s the speed of %s (measured: %s, %s %s); at least %s needed",
                           speed.text, g_str_has_suffix(speed.text, "%") ? " of" : "",
                           timing->baseline, spell_seconds(timing->seconds).text,
                           spell_number(rate).text, by_flops ? "TFLOP/s" : "GB/s",
                           spell_speed(least).text);
}

static void check_last_repeat(lua_State *lua, Trial *trial, guint learner_buffers)
{
    g_array_set_size(trial->device_arrays, learner_buffers);
    device_array_collect_all(lua);
    for (guint i = 0; i < trial->expectations->len; i++)
        expectation_require(lua, &g_array_index(trial->expectations, Expectation, i));
}

void judge_speed(lua_State *lua, void *data)
{
    const Judging *judging = data;
    Trial *trial = judging->trial;
    int steps = (int)trial->steps->len, resets = (int)trial->resets->len;
    guint buffers = trial->device_arrays->len;
    double bytes = judging_number_field(lua, judging, "bytes"),
           flops = judging_number_field(lua, judging, "flops");
    double least = judging_number_field(lua, judging, "at_least");
    bytes = isnan(bytes) ? bytes_of_buffers(trial) : bytes;
    const char *baseline_name = record_baseline(lua, judging, bytes);
    if (steps == 0 || (int)trial->steps->len == steps)
        script_error(lua, judging->spec->name, "\"%s\" has nothing to time: %s launched nothing",
                     judging->spec->name, steps == 0 ? "run" : "its baseline");

    const GpuStep *all = (GpuStep *)(void *)trial->steps->data;
    const GpuStep *setup = (GpuStep *)(void *)trial->resets->data;
    GpuWork work = {all, steps, setup, resets};
    GpuWork baseline = {all + steps, (int)trial->steps->len - steps, setup,
                        (int)trial->resets->len};
    Timing timing;
    GError *error = NULL;
    session_progress(trial->session, "Timing");
    if (!trial->device->time_work(trial->device, &work, &baseline, &timing, trial->findings,
                                  &error))
        trial_abort(lua, error);
    check_last_repeat(lua, trial, buffers);

    judging_apply_limits(lua, judging, timing.ratio, least,
                         judging_number_field(lua, judging, "at_most"));
    Check *result = judging->result;
    result->figure = FIGURE_MEASURED;
    result->timing = g_new(Measurement, 1);
    *result->timing = (Measurement){.seconds = timing.seconds,
                                    .baseline_seconds = timing.baseline_seconds,
                                    .noise = timing.noise,
                                    .samples = timing.samples,
                                    .bytes = bytes,
                                    .flops = isnan(flops) ? 0 : flops,
                                    .baseline = g_strdup(baseline_name)};
    g_free(result->message);
    result->message = describe(result->timing, timing.ratio, least);
}
