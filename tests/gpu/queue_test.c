/* Launches on real GPUs do not block, so kernels may wait for what comes later. Skipped without a
 * GPU; the scenes that need two are left out where there is one. */
#include "engine/gpu/gpu.h"
#include "tests/host/wait_scenes.h"

static GpuSurvey survey;

TEST(a_kernel_may_wait_for_what_comes_later)
{
    /* The driver compiles this older model's PTX for any GPU since. */
    TestProgram waits = test_program_build("tests/host/programs/waits.cu", "t4");
    for (size_t i = 0; i < G_N_ELEMENTS(wait_scenes); i++) {
        const WaitScene *scene = &wait_scenes[i];
        if (scene->gpus > survey.count)
            print_message("%s is left out: it needs %d GPUs\n", scene->name, scene->gpus);
        else
            wait_scene_check(&waits, scene, (TestRun){.device = "gpu", .real_gpus = scene->gpus});
    }
    test_program_clear(&waits);
}

int main(void)
{
    if (!gpu_survey(&survey, NULL) || !gpu_suits_toolkit(&survey, NULL))
        return EXIT_SKIPPED;
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_kernel_may_wait_for_what_comes_later)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
