/* How long `warpbook check` takes to say that a freshly edited vector-add is right, as a fraction
 * of `nvcc -c` on the same file. An argument names another build of Warpbook.
 * Every round edits the file, so that no cache can help, and then times both. */
#include "engine/base/order.h"
#include "engine/base/paths.h"
#include "engine/base/scratch.h"
#include "engine/base/text.h"
#include "engine/compile/toolkit.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROUNDS = 9 };

/* Until it first prints, or else ends. */
static double seconds_to_run(const char *folder, const char *const *argv)
{
    gint64 start = g_get_monotonic_time();
    GPid child;
    int output, status;
    if (!g_spawn_async_with_pipes(folder, (char **)argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD, NULL,
                                  NULL, &child, NULL, &output, NULL, NULL))
        g_error("%s did not start", argv[0]);
    char text[BUFSIZ];
    ssize_t count = read(output, text, sizeof text);
    double seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    while (count > 0)
        count = read(output, text, sizeof text);
    close(output);
    if (waitpid(child, &status, 0) < 0 || status != 0)
        g_error("%s failed", argv[0]);
    return seconds;
}

static double median(double seconds[ROUNDS])
{
    qsort(seconds, ROUNDS, sizeof *seconds, compare_doubles);
    return seconds[ROUNDS / 2];
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    const Toolkit *toolkit = toolkit_find(&error);
    g_autoptr(Scratch) folder = toolkit ? scratch_new(&error) : NULL;
    if (!folder)
        g_error("%s", error->message);
    g_autofree char *original =
        g_build_filename(paths_data(), "labs", "vector-add", "solution.cu", NULL);
    g_autofree char *solution = text_read(original, NULL);
    g_autofree char *file = g_build_filename(folder, "vector-add.cu", NULL);

    double checking[ROUNDS], compiling[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        g_autofree char *edited =
            g_strdup_printf("%s__device__ int edit = %u;\n", solution, g_random_int() >> 1);
        text_write(file, edited, NULL);
        checking[round] = seconds_to_run(
            folder, (const char *[]){argc > 1 ? argv[1] : WARPBOOK_BINARY, "check", "vector-add",
                                     "--device", "sim", "--workspace", folder, NULL});
        compiling[round] =
            seconds_to_run(folder, (const char *[]){toolkit->nvcc, "-c", file, NULL});
    }
    printf("check %.0f ms, nvcc -c %.0f ms, ratio %.3f (measured; medians of %d)\n",
           1000 * median(checking), 1000 * median(compiling), median(checking) / median(compiling),
           ROUNDS);
    return 0;
}
