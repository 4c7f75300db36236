/* Findings in whole programs name their cause, and go away with it: see programs/causes.cu. */
#include "tests/support/program.h"
#include "tests/support/test.h"

typedef struct {
    const char *scene, *place, *words;
    const char *advice; /* may be NULL */
} Case;

// clang-format off
static const Case cases[] = {
    {"copies_back_reversed", "30 warning unused-result", "nothing has read what number wrote there at line 19, called from line 29", NULL},
    {"swaps_grid", "38 warning uninitialized", "Exactly half of what it reads", "64 threads along x and 32 along y. Are x and y swapped"},
    {"sets_large_value", "43 warning suspect-value", "cuts the value 1000 to one byte, 0xe8", NULL},
    {"sets_ones", "51 warning suspect-value", "become 0x01010101. This was called from line 167.", NULL},
    {"trusts_default_stream", "24 error race", "(in side) may still be writing it, from byte 0. That stream was created non-blocking, so cudaMemcpy does not wait", NULL},
    {"races_in_helper", "19 error race", "called from line 68, itself from line 168 (in lanes[2]) writes device", NULL},
    {"ignores_pitch", "73 error uninitialized", "image[100] (row 0, column 100), which is padding", "a pitch apart"},
    {"copies_shallowly", "90 error out-of-bounds", "the pointer series[0].samples", "not what they point to"},
    {"passes_shallowly", "91 error out-of-bounds", "the pointer series.samples", "not what they point to"},
    {"times_launch", "109 warning missing-wait", "reads the clock while number, launched at line 19", NULL},
    {"scales_by_half", "121 warning suspect-value", "subnormal. It was probably a half: 2.", NULL},
    {"scales_by_double", "121 warning suspect-value", "It was probably a double: 1.", NULL},
    {"stores_padded_tile", "error uninitialized", "read tile[12]", NULL},
};
// clang-format on

static TestProgram program;

static void check_case(void **state)
{
    const Case *c = *state;
    g_auto(HostResult) wrong = test_program_run(&program, (TestRun){.argument = c->scene});
    g_autofree char *found = test_list_findings(wrong.findings);
    assert_contains(found, c->place);
    assert_contains(found, c->words);
    if (c->advice)
        assert_contains(((Finding *)wrong.findings->pdata[0])->advice, c->advice);

    g_autofree char *fixed_scene = g_strconcat("+", c->scene, NULL);
    g_auto(HostResult) fixed = test_program_run(&program, (TestRun){.argument = fixed_scene});
    g_autofree char *left = test_list_findings(fixed.findings);
    assert_string_equal(left, "");
}

int main(void)
{
    struct CMUnitTest tests[G_N_ELEMENTS(cases)];
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        tests[i] = (struct CMUnitTest){cases[i].scene, check_case, NULL, NULL, (void *)&cases[i]};
    program = test_program_build("tests/host/programs/causes.cu", "h100");
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    test_program_clear(&program);
    return failures;
}
