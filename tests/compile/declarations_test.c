/* Which declarations make the simulator search for unset values. */
#include "engine/compile/declarations.h"
#include "engine/compile/device_only.h"
#include "tests/support/test.h"

static char *doubts_in(const char *text)
{
    g_autoptr(GArray) doubts = declarations_find(text);
    GString *names = g_string_new(NULL);
    for (guint i = 0; i < doubts->len; i++)
        g_string_append_printf(names, "%s%s", i ? " " : "",
                               g_array_index(doubts, Declaration, i).name ?: "?");
    return g_string_free(names, FALSE);
}

TEST(only_what_is_plainly_set_is_passed_over)
{
    // clang-format off
    static const char *const bodies[][2] = {
        {"float a = 0, b{}, c(1); static float d[4]; return a;", ""},
        {"extern __shared__ float a[]; a[0] = 1;", "a"},
        {"float a, *b, c[2]; use(a, b, c);", "a b c"},
        {"const ns::pair<int, int> a; alignas(16) half b[8]; use(a, b);", "a b"},
        {"int a = f<1, b, c>(2); a * b + c; std::swap; x = y;", ""},
        {"float a; a = 1; use(a);", ""},
        {"float a; a = a + 1;", "a"},
        {"float a; if (x) a = 1; use(a);", "a"},
        {"float a; if (x) { a = 1; } use(a);", "a"},
        {"float a; if (x) { a = 1; use(a); } else { a = 2; use(a); }", ""},
        {"float a;\n#ifdef X\na = 1;\n#endif\nuse(a);", "a"},
        {"float a; switch (x) { case 0: f(); a = 1; case 1: use(a); }", "a"},
        {"int a; asm(\"\" : \"=r\"(a)); int b; asm(\"\" : \"+r\"(b));", "b"},
        {"F a, b; wmma::fill_fragment(a, 0); wmma::mma_sync(b, a, a, b);", "b"},
        {"float a[M][N + 1]; for (int i = 0; i < M; i++) { for (int j = 0; j < N + 1; ++j) a[i][j] = 0; } use(a);", ""},
        {"float a[4]; for (int i = 0; i < 3; i++) a[i] = 0; use(a);", "a"},
        {"float a[4]; for (int i = 1; i < 4; i++) a[i] = 0; use(a);", "a"},
        {"float a[4][4]; for (int i = 0; i < 4; i++) a[i][i] = 0; use(a);", "a"},
        {"float a[4]; for (int i = 0; i < 4; i++) { if (x) break; a[i] = 0; } use(a);", "a"},
        {"float a[4]; for (int i = 0; i < 4; i++) { a[i] = 0; use(a[3]); }", "a"},
        {"for (int i; i < 4; i++) f();", "?"},
        {"}}} float a; ((( use(a[", ""},
    };
    // clang-format on
    for (size_t i = 0; i < G_N_ELEMENTS(bodies); i++) {
        g_autofree char *text = g_strdup_printf("__global__ void k() { %s }", bodies[i][0]);
        g_autofree char *names = doubts_in(text);
        if (!g_str_equal(names, bodies[i][1]))
            fail_msg("\"%s\" in: %s", names, bodies[i][0]);
    }
}

TEST(host_code_and_comments_are_not_read)
{
    g_autofree char *names = doubts_in("__global__ void k(); int main() { float *a; use(&a); }\n"
                                       "__device__ void f() { /* int b; use(b); */ }");
    assert_string_equal(names, "");
}

TEST(a_macro_may_stand_for_the_keyword)
{
    g_autofree char *names =
        doubts_in("#define BOTH __host__ \\\n __device__\nBOTH int f() { int a; return a; }");
    assert_string_equal(names, "a");
}

TEST(host_functions_can_be_left_out)
{
    g_autofree char *text = device_only_text("#include <vector>\nstruct S { int a; };\n"
                                             "int f() {\n#ifdef X\n\"s\"; }\n#endif\n"
                                             "__global__ void k() { g(); }");
    assert_string_equal(text, "\nstruct S { int a; };\n         \n#ifdef X\n      \n#endif\n"
                              "__global__ void k() { g(); }");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_what_is_plainly_set_is_passed_over),
        cmocka_unit_test(host_code_and_comments_are_not_read),
        cmocka_unit_test(host_functions_can_be_left_out),
        cmocka_unit_test(a_macro_may_stand_for_the_keyword),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
