/*
 * Keeps the chapters' specification tables equal to the engine's table of GPU models.
 *
 * A chapter asks for a table with a comment, and the Markdown table after it is generated:
 *
 *     <!-- gpu-columns v100 h100: sms l2 -->    one column for each GPU
 *     <!-- gpu-rows all: sms l2 -->             one row for each GPU
 *
 * With WARPBOOK_UPDATE=1 in the environment, the test rewrites the chapters.
 */
#include "engine/hardware/model.h"
#include "tests/support/test.h"

#include <glob.h>
#include <math.h>

/* Groups thousands, as the prose does. A GPU that lacks the feature has 0, shown as a dash. */
static char *number(double value)
{
    if (value == 0)
        return g_strdup("-");
    if (value < 1000)
        return g_strdup_printf("%.4g", value);
    return g_strdup_printf("%ld,%03ld", lround(value) / 1000, lround(value) % 1000);
}

static char *rounded(double value)
{
    return number(value < 10 ? round(value * 10) / 10 : round(value));
}

static char *tensor_peak(const GpuModel *gpu, double value)
{
    return gpu->tensor_peaks_unconfirmed && value != 0 ? g_strdup("unconfirmed") : number(value);
}

/*    id  heading  the cell, as a new string */
#define FIELDS(X)                                                                               \
    X(architecture, "Architecture", g_strdup(gpu->architecture))                                \
    X(year, "Architecture's year", g_strdup_printf("%d", gpu->year))                            \
    X(cc, "CC", g_strdup_printf("%d.%d", gpu->capability / 10, gpu->capability % 10))           \
    X(sms, "SMs", number(gpu->sms))                                                             \
    X(mhz, "Boost clock, MHz", number(gpu->boost_mhz))                                          \
    X(watts, "Power, W", number(gpu->watts))                                                    \
    X(lanes, "FP32 lanes", number(gpu->sms * gpu->fp32_lanes_per_sm))                           \
    X(tensor_cores, "Tensor Cores", number(gpu->sms * gpu->tensor_cores_per_sm))                \
    X(sm_lanes, "FP32 lanes per SM", number(gpu->fp32_lanes_per_sm))                            \
    X(sm_tensor_cores, "Tensor Cores per SM", number(gpu->tensor_cores_per_sm))                 \
    X(sm_threads, "Threads per SM", number(gpu->threads_per_sm))                                \
    X(sm_warps, "Warps per SM", number((double)gpu->threads_per_sm / WARP_SIZE))                \
    X(sm_blocks, "Blocks per SM", number(gpu->blocks_per_sm))                                   \
    X(sm_l1, "L1 + shared per SM, KB", number(gpu->l1_kb))                                      \
    X(sm_shared, "Shared per SM, KB", number(gpu->shared_kb_per_sm))                            \
    X(block_shared, "Shared per block, KB", number(gpu->shared_kb_per_block))                   \
    X(l2, "L2, MB", number(gpu->l2_mb))                                                         \
    X(memory, "Memory, GB", number(gpu->memory_gb))                                             \
    X(memory_type, "Memory type", g_strdup(gpu->memory_type))                                   \
    X(bandwidth, "Memory, GB/s", number(gpu->memory_gbps))                                      \
    X(fp64, "FP64", number(gpu->peak.fp64))                                                     \
    X(fp32, "FP32", number(gpu->peak.fp32))                                                     \
    X(tf32, "TF32", tensor_peak(gpu, gpu->peak.tf32))                                           \
    X(fp16, "FP16", tensor_peak(gpu, gpu->peak.fp16))                                           \
    X(bf16, "BF16", tensor_peak(gpu, gpu->peak.bf16))                                           \
    X(int8, "INT8", tensor_peak(gpu, gpu->peak.int8))                                           \
    X(fp8, "FP8", tensor_peak(gpu, gpu->peak.fp8))                                              \
    X(fp6, "FP6", tensor_peak(gpu, gpu->peak.fp4 != 0 ? gpu->peak.fp8 : 0)) /* at FP8's rate */ \
    X(fp4, "FP4", tensor_peak(gpu, gpu->peak.fp4))                                              \
    X(tensor_ratio, "FP16 ÷ FP32", number(round(gpu->peak.fp16 / gpu->peak.fp32)))              \
    X(fp32_ridge, "FP32 ridge", rounded(gpu->peak.fp32 * 1000 / gpu->memory_gbps))              \
    X(fp16_ridge, "FP16 ridge", rounded(gpu->peak.fp16 * 1000 / gpu->memory_gbps))              \
    X(pcie_generation, "PCIe generation", number(gpu->pcie_generation))                         \
    X(pcie, "PCIe one way, GB/s", number(gpu->pcie_gbps))                                       \
    X(nvlink_generation, "NVLink generation", number(gpu->nvlink_generation))                   \
    X(nvlink_links, "Links per GPU", number(gpu->nvlink_links))                                 \
    X(nvlink_link, "One link one way, GB/s", number(gpu->nvlink_link_gbps))                     \
    X(nvlink, "NVLink one way, GB/s", number(gpu->nvlink_links * gpu->nvlink_link_gbps))        \
    X(nvlink_both, "Both ways, GB/s", number(2 * gpu->nvlink_links * gpu->nvlink_link_gbps))    \
    X(nvlink_ratio, "NVLink ÷ PCIe",                                                            \
      rounded(gpu->nvlink_links * gpu->nvlink_link_gbps / gpu->pcie_gbps))

/* The field's cell for the GPU `gpu_id`. NULL for either stands for the headings. */
static char *cell(const char *gpu_id, const char *field)
{
    const GpuModel *gpu = gpu_id ? gpu_model_find(gpu_id) : NULL;
    if (gpu_id && !gpu)
        fail_msg("a table names the GPU \"%s\", which the engine does not know", gpu_id);
    if (!field)
        return g_strdup(gpu ? gpu->name : "GPU");
#define AS_MATCH(id, heading, value) \
    if (g_str_equal(field, #id))     \
        return gpu ? (value) : g_strdup(heading);
    FIELDS(AS_MATCH)
#undef AS_MATCH
    fail_msg("a table names the field \"%s\", which is not in FIELDS", field);
    return NULL;
}

static GStrv gpu_ids(const char *list)
{
    if (!g_str_equal(list, "all"))
        return g_strsplit(list, " ", -1);
    GStrv ids = g_new0(char *, gpu_model_count + 1);
    for (size_t i = 0; i < gpu_model_count; i++)
        ids[i] = g_strdup(gpu_models[i].id);
    return ids;
}

static void append_row(GString *out, const char *row, GStrv columns, bool gpus_are_rows)
{
    for (int i = -1; i < (int)g_strv_length(columns); i++) {
        const char *column = i < 0 ? NULL : columns[i];
        g_autofree char *text = gpus_are_rows ? cell(row, column) : cell(column, row);
        g_string_append_printf(out, "| %s ", text);
    }
    g_string_append(out, "|\n");
}

static gboolean append_table(const GMatchInfo *match, GString *out, G_GNUC_UNUSED void *unused)
{
    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    bool gpus_are_rows = g_str_equal(parts[2], "rows");
    g_auto(GStrv) gpus = gpu_ids(parts[3]);
    g_auto(GStrv) fields = g_strsplit(parts[4], " ", -1);
    GStrv rows = gpus_are_rows ? gpus : fields, columns = gpus_are_rows ? fields : gpus;

    g_string_append_printf(out, "%s\n\n", parts[1]);
    append_row(out, NULL, columns, gpus_are_rows);
    g_string_append(out, "|---");
    for (GStrv column = columns; *column; column++)
        g_string_append(out, "|--:");
    g_string_append(out, "|\n");
    for (GStrv row = rows; *row; row++)
        append_row(out, *row, columns, gpus_are_rows);
    return FALSE;
}

static char *with_fresh_tables(const char *chapter)
{
    g_autoptr(GRegex) table =
        g_regex_new("(<!-- gpu-(rows|columns) (.+): (.+) -->)\n(?:\n(?:\\|.*\n)+)?", 0, 0, NULL);
    return g_regex_replace_eval(table, chapter, -1, 0, 0, append_table, NULL, NULL);
}

TEST(a_stale_table_is_replaced)
{
    g_autofree char *fresh =
        with_fresh_tables("<!-- gpu-rows v100 h100: lanes fp8 -->\n\n| old |\n\nProse.\n");
    assert_string_equal(fresh, "<!-- gpu-rows v100 h100: lanes fp8 -->\n\n"
                               "| GPU | FP32 lanes | FP8 |\n|---|--:|--:|\n"
                               "| V100 | 5,120 | - |\n| H100 | 16,896 | 1,979 |\n\nProse.\n");
}

TEST(chapters_match_the_models)
{
    glob_t chapters;
    assert_int_equal(glob(SOURCE_DIR "/content/*.md", 0, NULL, &chapters), 0);
    for (char **path = chapters.gl_pathv; *path; path++) {
        g_autofree char *text = NULL;
        assert_true(g_file_get_contents(*path, &text, NULL, NULL));
        g_autofree char *fresh = with_fresh_tables(text);
        if (g_str_equal(text, fresh))
            continue;
        if (!g_getenv("WARPBOOK_UPDATE"))
            fail_msg("%s has a stale table; run this test with WARPBOOK_UPDATE=1", *path);
        assert_true(g_file_set_contents(*path, fresh, -1, NULL));
    }
    globfree(&chapters);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stale_table_is_replaced),
        cmocka_unit_test(chapters_match_the_models),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
