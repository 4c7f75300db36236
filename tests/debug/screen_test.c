/* The debugger's screen, from a lab's finding and back to the editor. */
#include "tests/support/terminal.h"

TEST(from_a_finding_to_its_moment_and_back)
{
    terminal_run("wb");
    await_text("Warpbook  First steps");
    terminal_press("l i");
    await_text("// TODO");
    terminal_type("\nint i = threadIdx.x;\ny[i] = 2 * x[i];");
    terminal_press("C-r");
    await_text("but x has 40 elements");

    terminal_press("F10");
    await_text("thread 40 of block 0");
    await_text("Error, out-of-bounds");
    await_text("5▶");
    terminal_press("N");
    await_text("<unset>");
    terminal_press("W Right Down b C c Tab");
    await_text("●  5▶");
    terminal_press("n");
    await_text("y: global float[40]");
    terminal_press("p");
    terminal_type("y[3] / x[3]\n");
    await_text("$1 = 2");

    terminal_press("N i");
    await_text("Lab: ");
    terminal_type("if (i < n) ");
    terminal_press("C-r");
    await_text("✓ passed");
    terminal_quit();
}

int main(void)
{
    const struct CMUnitTest tests[] = {TERMINAL_TEST(from_a_finding_to_its_moment_and_back)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
