/* 128-bit integers, which the compiler builds from chains of carries, give the host's results. */
#include "tests/support/simulate.h"
#include "tests/support/test.h"

#include <string.h>

__extension__ typedef unsigned __int128 U;
__extension__ typedef __int128 S;

/* One list is compiled for both the device and the host. */
// clang-format off
#define EXPRESSIONS(X)                                                                   \
    X(a + b) X(a - b) X(-a) X(a * b) X(a * b + a - b) X(a - b - (a < b))                 \
    X(a / b) X(a % b) X((S)a / (S)b) X((S)a % (S)b)                                      \
    X(a / 1000003) X(a % ((1ULL << 61) - 1)) X((S)a / -7)                                \
    X(a < b) X((S)a < (S)b) X(a << (b & 127)) X((S)a >> (b & 127))
// clang-format on

#define AS_TEXT(expression) "*out++ = " #expression ";"
#define AS_VALUE(expression) (U)(expression),
#define AS_NAME(expression) #expression,

/* Runs of ones and zeros carry furthest. */
static U random_operand(GRand *random)
{
    U value = 0;
    for (int word = 0; word < 4; word++) {
        guint32 choices[] = {0, UINT32_MAX, g_rand_int(random), g_rand_int(random)};
        value = value << 32 | choices[g_rand_int_range(random, 0, 4)];
    }
    return value >> (g_rand_boolean(random) ? g_rand_int_range(random, 0, 128) : 0);
}

TEST(wide_arithmetic_equals_the_hosts)
{
    static const char *const names[] = {EXPRESSIONS(AS_NAME)};
    enum { THREADS = 512, STRIDE = 32 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree U *input = g_new0(U, (size_t)THREADS * STRIDE);
    for (size_t t = 0; t < THREADS; t++) {
        input[2 * t] = random_operand(random) | 2; /* never the least S, which -1 overflows */
        input[2 * t + 1] = random_operand(random) ?: 1;
    }
    SIMULATE(.source =
                 "typedef unsigned __int128 U; typedef __int128 S;\n"
                 "__global__ void k(U *data, U *fresh) {\n"
                 "int t = blockIdx.x * 64 + threadIdx.x;\n"
                 "U a = data[2 * t], b = data[2 * t + 1], *out = fresh + 32 * t;\n" EXPRESSIONS(
                     AS_TEXT) "}",
             .blocks = THREADS / 64, .threads = 64, .input = input,
             .words = (size_t)THREADS * STRIDE * 4);
    assert_string_equal(outcome->summary, "");
    for (size_t t = 0; t < THREADS; t++) {
        U a = input[2 * t], b = input[2 * t + 1], wanted[] = {EXPRESSIONS(AS_VALUE)};
        for (size_t i = 0; i < G_N_ELEMENTS(wanted); i++)
            if (memcmp(outcome->fresh + 4 * (STRIDE * t + i), &wanted[i], sizeof(U)) != 0)
                fail_msg("%s is wrong in thread %zu", names[i], t);
    }
}

TEST(a_subtraction_leaves_a_carry_when_it_borrows_nothing)
{
    SIMULATE(.body = "asm(\"{.reg .b32 d; sub.cc.u32 d, %2, 16; addc.u32 %0, 0, 0;\""
                     "    \"add.cc.u32 d, %2, -16; subc.u32 %1, 5, 0;}\""
                     "    : \"=r\"(fresh[t]), \"=r\"(fresh[32 + t]) : \"r\"(t));");
    for (int t = 0; t < 32; t++) {
        assert_int_equal(outcome->fresh[t], t >= 16);
        assert_int_equal(outcome->fresh[32 + t], t >= 16 ? 5 : 4);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wide_arithmetic_equals_the_hosts),
        cmocka_unit_test(a_subtraction_leaves_a_carry_when_it_borrows_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
