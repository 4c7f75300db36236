/* What needs no GPU: our declarations against the toolkit's, launch limits and --device. */
#include "engine/base/error.h"
#include "engine/base/scratch.h"
#include "engine/choice/choice.h"
#include "engine/compile/compile.h"
#include "engine/device/launch.h"
#include "engine/gpu/driver.h"
#include "engine/gpu/gpu.h"
#include "tests/support/test.h"

TEST(declarations_match_the_toolkits)
{
#define AS_ASSERTION(name, value) "static_assert(" #name " == " #value ");\n"
#define AS_USE(result, name, parameters) "auto *use_" #name " = " #name ";\n"
    g_autofree char *text = g_strdup_printf(
        "#include <cuda.h>\n%s%s"
        "static_assert(sizeof(CUlaunchAttribute) == %zu && offsetof(CUlaunchAttribute, value) == "
        "%zu);"
        "static_assert(sizeof(CUlaunchConfig) == %zu && offsetof(CUlaunchConfig, attrs) == %zu);"
        "static_assert(sizeof(CUtensorMap) == %d);",
        DRIVER_CONSTANTS(AS_ASSERTION), DRIVER_FUNCTIONS(AS_USE), sizeof(CUlaunchAttribute),
        offsetof(CUlaunchAttribute, value), sizeof(CUlaunchConfig),
        offsetof(CUlaunchConfig, attributes), TENSOR_MAP_BYTES);
    g_autoptr(Scratch) folder = scratch_new(NULL);
    g_autofree char *object = g_build_filename(folder, "o", NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(Program) program =
        compile_object(&(CompileRequest){.text = text}, NULL, object, NULL, &error);
    if (!program)
        fail_msg("%s", error->message);
}

static void check_launch(Launch launch, int registers, DeviceStatus status, const char *words)
{
    launch.kernel = &(KernelInfo){.name = "k", .registers = registers, .shared_bytes = 1024};
    g_autoptr(Findings) findings = findings_new();
    Program program = {.file = "k.cu"};
    assert_int_equal(launch_check(&launch, gpu_model_find("t4"), &program, findings), status);
    assert_int_equal(findings->len, words != NULL);
    if (words)
        assert_contains(((Finding *)findings->pdata[0])->message, words);
}

TEST(launches_are_held_to_the_models_limits)
{
    const Dim3 one = {1, 1, 1}, full = {32, 32, 1};
    check_launch((Launch){.grid = one, .block = full, .dynamic_shared_bytes = 63 << 10}, 64,
                 DEVICE_OK, NULL);
    check_launch((Launch){.grid = one, .block = full, .dynamic_shared_bytes = 64 << 10}, 64,
                 DEVICE_INVALID_VALUE, "T4 allows 64 KB");
    check_launch((Launch){.grid = one, .block = full}, 65, DEVICE_OUT_OF_RESOURCES, "65 registers");
    check_launch((Launch){.grid = {0, 1, 1}, .block = one}, 8, DEVICE_INVALID_VALUE, "empty grid");
    check_launch((Launch){.grid = {1, 65536, 1}, .block = one}, 8, DEVICE_INVALID_VALUE, "65535");
    check_launch((Launch){.grid = one, .block = {33, 32, 1}}, 8, DEVICE_INVALID_VALUE,
                 "at most 1024");
    check_launch((Launch){.grid = {41, 1, 1}, .block = full, .cooperative = true}, 8,
                 DEVICE_COOPERATIVE_TOO_LARGE, "only 40");
}

static void check_choice(const char *text, ChoiceKind kind, const char *model, int count)
{
    DeviceChoice choice;
    assert_true(device_choice_parse(text, &choice, NULL));
    assert_int_equal(choice.kind, kind);
    assert_string_equal(choice.model->id, model);
    assert_int_equal(choice.gpu_count, count);
}

TEST(devices_are_chosen_by_name)
{
    check_choice(NULL, CHOICE_AUTO, "h100", 1);
    check_choice("GPU", CHOICE_GPU, "h100", 1);
    check_choice("sim", CHOICE_SIM, "h100", 1);
    check_choice("sim:A100x8", CHOICE_SIM, "a100", 8);
    check_choice("sim:rtx3060", CHOICE_SIM, "rtx3060", 1);
    check_choice("sim:rtx4090X2", CHOICE_SIM, "rtx4090", 2);

    static const char *const wrong[] = {
        "",           "cpu",    "sim:",         "sim:a100x", "sim:a100x0",
        "sim:a100x9", "sim:x2", "sim:a100x2x2", "gpu:a100"};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++) {
        DeviceChoice choice;
        g_autoptr(GError) error = NULL;
        assert_false(device_choice_parse(wrong[i], &choice, &error));
        assert_int_equal(error->code, ERROR_USAGE);
        assert_contains(error->message, "v100, t4, a100");
    }
}

TEST(without_a_gpu_auto_simulates_and_gpu_says_why_not)
{
    g_setenv("CUDA_VISIBLE_DEVICES", "", true);
    DeviceChoice choice = {.kind = CHOICE_AUTO};
    assert_true(device_choice_resolve(&choice, NULL));
    assert_int_equal(choice.kind, CHOICE_SIM);

    g_autoptr(GError) error = NULL;
    assert_false(device_choice_resolve(&(DeviceChoice){.kind = CHOICE_GPU}, &error));
    assert_int_equal(error->code, ERROR_UNAVAILABLE);
    assert_contains(error->message, "NVIDIA driver");
}

TEST(a_gpu_that_the_toolkit_cannot_serve_is_explained)
{
    g_autoptr(GError) old_driver = NULL;
    assert_false(
        gpu_suits_toolkit(&(GpuSurvey){.driver_version = 11080, .capability = 80}, &old_driver));
    assert_contains(old_driver->message, "Update the driver");
    g_autoptr(GError) old_gpu = NULL;
    assert_false(gpu_suits_toolkit(
        &(GpuSurvey){.driver_version = 13000, .capability = 37, .name = "K80"}, &old_gpu));
    assert_contains(old_gpu->message, "no longer compiles for the K80");
    assert_true(gpu_suits_toolkit(&(GpuSurvey){.driver_version = 13000, .capability = 75}, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(declarations_match_the_toolkits),
        cmocka_unit_test(launches_are_held_to_the_models_limits),
        cmocka_unit_test(devices_are_chosen_by_name),
        cmocka_unit_test(without_a_gpu_auto_simulates_and_gpu_says_why_not),
        cmocka_unit_test(a_gpu_that_the_toolkit_cannot_serve_is_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
