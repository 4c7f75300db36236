/* `warpbook open`. One build serves every run, since a file tells the program what to do. */
#include "tests/support/terminal.h"

static void put(const char *name, const char *text)
{
    assert_true(g_file_set_contents(terminal_path(name), text, -1, NULL));
}

static const char program[] =
    "#include <cstdio>\n"
    "#include <unistd.h>\n"
    "__global__ void spread(float *x, int stride);\n"
    "int main(int argc, char **argv) {\n"
    "    int stride = 0; fscanf(fopen(argv[1], \"r\"), \"%d\", &stride);\n"
    "    while (stride == 0) pause();\n"
    "    float *x; cudaMalloc(&x, 32 * 8 * 4);\n"
    "    spread<<<1, 32>>>(x, stride); cudaFree(x);\n"
    "    printf(\"stride %d of %d\\033[2J\\n\", stride, LIMIT); }\n";

static const char kernel[] = "__global__ void spread(float *x, int stride)\n"
                             "{\n"
                             "    x[threadIdx.x * stride] = 1;\n"
                             "}\n";

static void run_with(const char *stride)
{
    put("stride", stride);
    terminal_press("C-r");
}

TEST(a_program_of_two_files_is_run_compared_and_edited)
{
    put("main.cu", program);
    put("kernel.cu", kernel);
    terminal_run("wb open main.cu kernel.cu -DLIMIT=8 -- stride");
    await_text("Ctrl-R runs your program.");
    run_with("8");
    await_text("✓ ran");
    await_text("| stride 8 of 8^[[2J");

    /* The pictures and the gutter are of the file that has the kernel. */
    terminal_press("C-p");
    await_text("x[threadIdx.x * stride] = 1;");
    terminal_press("Escape");
    await_text("S8×");
    run_with("1");
    await_text("· was ");
    await_text("sectors");
    await_text("0.12×");

    run_with("0");
    await_text("Running");
    terminal_press("C-n C-c");
    await_text("The run was stopped.");

    run_with("9");
    await_text("✗ failed");
    terminal_press("C-g");
    await_text("kernel.cu:3:");
    await_text("Warpbook  kernel.cu  main.cu");
    terminal_type("/* mine */");
    await_file("kernel.cu", "/* mine */");
    terminal_press("C-l");
    await_text("✗ sim:h100  out-of-bounds");
    terminal_press("Down");
    await_text("run 1");
    terminal_press("Enter");
    await_text("This is attempt 2.");
    await_file("kernel.cu", kernel);
    terminal_quit();
    terminal_run("grep -rq mine work/backups && test ! -e work/.local/view.json");
    await_text("status=0");
}

TEST(a_missing_file_is_refused)
{
    terminal_run("wb open nothing.cu");
    await_text("there is no file nothing.cu to open.");
    await_text("status=2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TERMINAL_TEST(a_program_of_two_files_is_run_compared_and_edited),
        TERMINAL_TEST(a_missing_file_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
