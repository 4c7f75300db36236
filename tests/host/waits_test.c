/* Work that is queued and runs when it can: see programs/waits.cu. */
#include "tests/host/wait_scenes.h"

#include <string.h>

static TestProgram waits;

static HostResult play(const char *scene)
{
    return test_program_run(&waits, (TestRun){.argument = scene, .device = "sim:h100x2"});
}

TEST(a_kernel_may_wait_for_what_comes_later)
{
    for (size_t i = 0; i < G_N_ELEMENTS(wait_scenes); i++)
        wait_scene_check(&waits, &wait_scenes[i], (TestRun){.device = "sim:h100x2"});
}

/* A simulator whose launches seem to run by themselves for a while, as a real GPU's do. */
static Device prompt;
static int looks;

static LaunchState advance_slowly(RunningLaunch *running, bool alone, Footprint *footprint)
{
    return alone || ++looks % 5 == 0 ? prompt.advance(running, alone, footprint) : LAUNCH_RUNNING;
}

static void slow_down(Device *device)
{
    prompt = *device;
    device->advance = advance_slowly;
}

TEST(launches_may_end_after_their_calls_have_returned)
{
    for (size_t i = 0; i < G_N_ELEMENTS(wait_scenes); i++)
        wait_scene_check(&waits, &wait_scenes[i],
                         (TestRun){.device = "sim:h100x2", .adjust = slow_down});
    assert_true(looks > 100);
}

TEST(each_mistake_earns_just_its_finding)
{
    g_auto(GStrv) lines = g_strsplit(waits.program->source, "\n", -1);
    int tried = 0;
    for (int i = 0; lines[i]; i++) {
        g_auto(GStrv) mark = g_regex_split_simple(" // (\\w+): ([a-z-]+)$", lines[i], 0, 0);
        if (g_strv_length(mark) < 3)
            continue;
        g_auto(HostResult) result = play(mark[1]);
        g_autofree char *found = test_list_findings(result.findings);
        g_autofree char *wanted = g_strdup_printf("%d error %s: ", i + 1, mark[2]);
        assert_contains(found, wanted);
        assert_string_equal(strchr(found, '\n'), "\n");
        tried++;
    }
    assert_int_equal(tried, 8);
}

TEST(counts_and_times_are_the_same_in_every_run)
{
    static const char *const scenes[] = {"host_sets_pinned_flag", "gpus_rally", "host_rallies"};
    for (size_t i = 0; i < G_N_ELEMENTS(scenes); i++) {
        g_auto(HostResult) first = play(scenes[i]);
        for (int run = 0; run < 3; run++) {
            g_auto(HostResult) again = play(scenes[i]);
            const Profile *a = first.launches->pdata[0], *b = again.launches->pdata[0];
            assert_memory_equal(&a->counters, &b->counters, sizeof a->counters);
            assert_true(first.timeline->seconds == again.timeline->seconds);
        }
    }
}

static const Activity *activity_of_launch(const HostResult *result, int launch)
{
    const GArray *activities = result->timeline->activities;
    for (guint i = 0; i < activities->len; i++)
        if (g_array_index(activities, Activity, i).launch == launch)
            return &g_array_index(activities, Activity, i);
    fail_msg("launch %d is not on the timeline", launch);
    return NULL;
}

TEST(launches_are_listed_as_issued_and_end_after_their_signals)
{
    g_auto(HostResult) result = play("later_kernel_signals");
    assert_string_equal(((Profile *)result.launches->pdata[0])->kernel, "consume");
    const Activity *consumer = activity_of_launch(&result, 0);
    const Activity *producer = activity_of_launch(&result, 1);
    assert_true(consumer < producer);
    assert_true(consumer->start < producer->start && consumer->end >= producer->end);
}

TEST(kernels_on_two_gpus_overlap)
{
    g_auto(HostResult) result = play("gpus_rally");
    const Activity *a = activity_of_launch(&result, 0), *b = activity_of_launch(&result, 1);
    assert_true(a->gpu != b->gpu && a->start < b->end && b->start < a->end);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kernel_may_wait_for_what_comes_later),
        cmocka_unit_test(launches_may_end_after_their_calls_have_returned),
        cmocka_unit_test(each_mistake_earns_just_its_finding),
        cmocka_unit_test(counts_and_times_are_the_same_in_every_run),
        cmocka_unit_test(launches_are_listed_as_issued_and_end_after_their_signals),
        cmocka_unit_test(kernels_on_two_gpus_overlap),
    };
    waits = test_program_build("tests/host/programs/waits.cu", "h100");
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    test_program_clear(&waits);
    return failures;
}
