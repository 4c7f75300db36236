/* check --case, from a shell. */
#include "tests/support/course.h"
#include "tests/support/test.h"

static Scratch *folder;
static Outcome outcome;

static int enter(G_GNUC_UNUSED void **state)
{
    folder = small_course_new();
    return 0;
}

static int leave(G_GNUC_UNUSED void **state)
{
    outcome_clear(&outcome);
    scratch_remove(folder);
    return 0;
}

static void says(const char *command, int status, const char *words)
{
    course_run(folder, &outcome, command);
    g_autofree char *both = g_strconcat(outcome.out, outcome.err, NULL);
    assert_contains(both, words);
    assert_int_equal(outcome.status, status);
}

#define TWICE "warpbook check twice --course c --device sim "
#define MMA "warpbook check mma-fragments \"$SOURCE\"/labs/mma-fragments/solution.cu --device sim "

TEST(a_case_is_chosen_by_number_name_or_sizes)
{
    says(MMA "--case 2", 0, "✓ m = 32, n = 24, k = 32");
    says(MMA "--case 'M=32, n=24,k = 32'", 0, "✓ m = 32, n = 24, k = 32");
    says(MMA "--case k=48", 0, "✓ m = 16, n = 8, k = 48");
    says(MMA "--case 3,k=16", 0, "✓ m = 48, n = 72, k = 16");
    assert_lacks(outcome.out, "Tensor Cores");
}

TEST(a_bad_choice_is_explained_and_is_not_the_learners_failure)
{
    says(MMA "--case 4", 2, "  3  m = 48, n = 72, k = 80");
    says(MMA "--case q=1", 2, "no size \"q\". Choose from m, n, k.");
    says(MMA "--case k=1.5", 2, "k must be a whole number");
    says(MMA "--case k=0", 2, "k must be at least 1");
    says(MMA "--case m=2000000000", 2, "the lab cannot run this case");
    says(MMA "--case m=5", 2, "its own solution fails with m = 5, n = 8, k = 16 too");
    assert_contains(outcome.err, "m is a multiple of 16");
    says(MMA "--case 1 --format junit", 2, "--case earns no points");
    says(MMA "--whole-numbers", 2, "--whole-numbers goes with --case");
}

TEST(a_hidden_case_cannot_be_chosen)
{
    says(TWICE "answers/half --case 2", 2, "there is no case \"2\"");
    assert_lacks(outcome.err, "777");
}

TEST(one_case_earns_nothing_and_is_no_attempt)
{
    says("hand right work/twice.cu; " TWICE "--case 1 --format json", 0, "\"one_case\": true");
    assert_lacks(outcome.out, "score\": 10");
    says("warpbook list --course c --format json", 0, "\"attempts\": 0");
}

TEST(all_that_a_case_prints_is_shown)
{
    says(TWICE "answers/half --case n=70000 | grep -o 70000 | wc -l", 0, "7000");
    assert_true(g_ascii_strtoull(outcome.out, NULL, 10) >= 70000);
}

#define IN_NEW_COURSE(test) cmocka_unit_test_setup_teardown(test, enter, leave)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_NEW_COURSE(a_case_is_chosen_by_number_name_or_sizes),
        IN_NEW_COURSE(a_bad_choice_is_explained_and_is_not_the_learners_failure),
        IN_NEW_COURSE(a_hidden_case_cannot_be_chosen),
        IN_NEW_COURSE(one_case_earns_nothing_and_is_no_attempt),
        IN_NEW_COURSE(all_that_a_case_prints_is_shown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
