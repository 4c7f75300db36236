#include "tests/support/timed.h"

#define FILE_NAME "k.cu"

static StallMix mostly(Stall stall)
{
    StallMix mix = {.of[STALL_SELECTED] = 0.2};
    mix.of[stall] = 0.8;
    return mix;
}

static Profile *add_launch(Report *report, Check *check, double seconds, const char *bottleneck)
{
    Profile *launch = profile_new();
    launch->kernel = g_strdup("turn");
    launch->grid = launch->block = (Dim3){128, 1, 1};
    launch->counted = true;
    launch->modelled_seconds = seconds;
    g_strlcpy(launch->bottleneck, bottleneck, sizeof launch->bottleneck);
    check->first_launch = (int)report->launches->len;
    check->launch_count = 1;
    g_ptr_array_add(report->launches, launch);
    return launch;
}

static void add_line(Profile *launch, LineProfile line)
{
    line.file = g_strdup(FILE_NAME);
    counters_add(&launch->counters, &line.counters);
    g_array_append_val(launch->lines, line);
}

static void add_case(Report *report)
{
    Check *check = report_add_check(report, CHECK_CASE, "n = 64");
    check->status = STATUS_PASSED;
    Profile *launch = add_launch(report, check, 2e-6, "launch overhead");
    Counters conflicted = {
        .warp_instructions = 4, .shared_wavefronts = 64, .shared_wavefronts_ideal = 2};
    conflicted.active_lanes = 32 * conflicted.warp_instructions;
    add_line(launch, (LineProfile){.line = 2, .counters = conflicted});
    add_line(launch, (LineProfile){.line = 7,
                                   .counters = {.warp_instructions = 800, .active_lanes = 25600}});
    launch->counters.dram_read_bytes = 67000;
}

static void add_schedule(GArray *schedule)
{
    for (uint16_t slot = 0; slot < 8; slot++) {
        uint32_t start = slot / 4 * 20;
        for (int round = 0; round < 4; round++, start += 160) {
            WarpSpan issuing = {start, 20, slot, slot % 4, STALL_SELECTED, slot / 4, 7};
            WarpSpan waiting = {start + 20, MIN(140, 620 - start), slot,
                                slot % 4,   STALL_LONG_SCOREBOARD, slot / 4,
                                6};
            g_array_append_val(schedule, issuing);
            g_array_append_val(schedule, waiting);
        }
    }
}

static void add_row(GArray *code, int line, const char *ptx, const char *text, double share,
                    Stall stall)
{
    MachineRow row = {g_strdup(text), g_strdup(ptx), FILE_NAME, line, 4096, share, mostly(stall)};
    g_array_append_val(code, row);
}

static CycleProfile *cycles_new(void)
{
    CycleProfile *cycles = cycle_profile_new();
    cycles->compared = true;
    cycles->stalls = mostly(STALL_MIO_THROTTLE);
    cycles->use[RESOURCE_SHARED] = 0.96;
    cycles->use[RESOURCE_DRAM] = 0.27;
    cycles->traffic = (MemoryTraffic){1 << 30,  64 << 20, 32 << 20, 48 << 20, 32 << 20,
                                      24 << 20, 32 << 20, 0.25,     0.5};
    const Gain gains[] = {{GAIN_PREFETCHING, FILE_NAME, 6, 60e-6},
                          {GAIN_BANK_CONFLICTS, FILE_NAME, 2, 20e-6},
                          {GAIN_OCCUPANCY, NULL, 0, 73e-6}};
    g_array_append_vals(cycles->gains, gains, G_N_ELEMENTS(gains));
    add_schedule(cycles->schedule);
    add_row(cycles->code, 6, "ld.global.f32 %f1, [%rd4]", "LDG.E R2, [R4.64]", 0.05,
            STALL_LG_THROTTLE);
    add_row(cycles->code, 2, "st.shared.f32 [%r3], %f1", "LEA R3, R0, UR4, 0x7", 0, STALL_WAIT);
    add_row(cycles->code, 2, "st.shared.f32 [%r3], %f1", "STS [R3], R2", 0.7, STALL_MIO_THROTTLE);
    add_row(cycles->code, 7, NULL, "EXIT", 0.25, STALL_DRAIN);
    return cycles;
}

static void add_speed_check(Report *report)
{
    Check *check = report_add_check(report, CHECK_SPEED, "Keeps up");
    check->status = STATUS_FAILED;
    check->figure = FIGURE_MODELLED;
    Measurement timing = {.seconds = 74e-6,
                          .bytes = 64 << 20,
                          .solution_seconds = 22e-6,
                          .solution_share = 0.91,
                          .solution_limit = "DRAM bandwidth"};
    check->timing = g_memdup2(&timing, sizeof timing);
    Profile *launch = add_launch(report, check, timing.seconds, "shared memory");
    launch->cycles = cycles_new();
    add_line(launch,
             (LineProfile){.line = 2, .time_share = 0.7, .stalls = mostly(STALL_MIO_THROTTLE)});
    add_line(launch, (LineProfile){.line = 6,
                                   .time_share = 0.05,
                                   .called_time_share = 0.7,
                                   .stalls = mostly(STALL_MIO_THROTTLE)});
    add_line(launch, (LineProfile){.line = 7, .time_share = 0.25, .stalls = mostly(STALL_DRAIN)});
}

Report *timed_report_new(void)
{
    Report *report = report_new();
    report->status = STATUS_FAILED;
    report->graded = true;
    report->lab = g_strdup("turn");
    report->file = g_strdup(FILE_NAME);
    report->device = g_strdup("sim:h100");
    report->model = g_strdup("h100");
    report->source = g_strdup("__device__ void put(float *tile, float x) {\n"
                              "    tile[threadIdx.x * 32] = x;\n"
                              "}\n"
                              "__global__ void turn(const float *in, float *out) {\n"
                              "    __shared__ float tile[4096];\n"
                              "    put(tile, in[threadIdx.x]);\n"
                              "    out[threadIdx.x] = tile[0]; // 中文 \033[31m\"\n"
                              "}\n");
    add_case(report);
    add_speed_check(report);
    return report;
}
