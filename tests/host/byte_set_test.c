/* Sets of bytes against plain arrays of flags. */
#include "engine/base/byte_set.h"
#include "tests/support/test.h"

#include <string.h>

enum { SPAN = 2000, TRIALS = 300 };

/* Ranges of one width and stride, or of any, so that there are runs of words as well as odd ones.
 */
static ByteSet *any_set(GRand *random, bool present[SPAN])
{
    ByteSet *set = byte_set_new();
    memset(present, 0, SPAN);
    bool regular = g_rand_boolean(random);
    int width = 1 << g_rand_int_range(random, 0, 9), gap = width * g_rand_int_range(random, 0, 4);
    for (int start = g_rand_int_range(random, 0, SPAN / 2); start + width < SPAN;) {
        byte_set_add_range(set, start, start + width);
        memset(present + start, true, width);
        start += width + (regular ? gap : g_rand_int_range(random, 0, 400));
    }
    return set;
}

static void check_contents(const ByteSet *set, const bool present[SPAN])
{
    bool walked[SPAN] = {0};
    g_autoptr(ByteSet) rebuilt = byte_set_new();
    uint64_t count = 0, last_end = 0;
    for (uint64_t start, end = 0; byte_set_next_range(set, &start, &end); last_end = end) {
        assert_true(count == 0 ? start == byte_set_start(set) : start > last_end);
        memset(walked + start, true, end - start);
        count += end - start;
        for (uint64_t offset = start; offset < end; offset++)
            byte_set_add_range(rebuilt, offset, offset + 1);
    }
    assert_memory_equal(walked, present, SPAN);
    assert_int_equal(byte_set_count(set), count);
    assert_int_equal(byte_set_end(set), last_end);
    assert_true(byte_set_equal(set, rebuilt));
    for (int offset = 0; offset < SPAN; offset++)
        assert_int_equal(byte_set_contains(set, offset), present[offset]);
}

TEST(sets_agree_with_arrays)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int apart = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        bool in_a[SPAN], in_b[SPAN];
        g_autoptr(ByteSet) a = any_set(random, in_a);
        g_autoptr(ByteSet) b = any_set(random, in_b);
        check_contents(a, in_a);
        uint64_t wanted = 0, first = SPAN;
        while (wanted < SPAN && !(in_a[wanted] && in_b[wanted]))
            wanted++;
        assert_int_equal(byte_set_meets(a, b, &first), wanted < SPAN);
        assert_int_equal(first, wanted);
        assert_int_equal(byte_set_equal(a, b), memcmp(in_a, in_b, SPAN) == 0);
        apart += wanted == SPAN;
    }
    assert_in_range(apart, TRIALS / 20, TRIALS - TRIALS / 20);
}

TEST(every_second_element_of_a_large_array_takes_no_room)
{
    g_autoptr(ByteSet) set = byte_set_new();
    for (uint64_t start = 4; start < 1 << 22; start += 8)
        byte_set_add_range(set, start, start + 4);
    assert_true(byte_set_weight(set) < 200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sets_agree_with_arrays),
        cmocka_unit_test(every_second_element_of_a_large_array_takes_no_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
