#include "ui/commands/batch.h"

#include "engine/base/error.h"
#include "engine/grade/grade.h"
#include "ui/commands/waiting.h"

#include <stdio.h>
#include <unistd.h>

enum { BAR_COLUMNS = 24, SECONDS_BETWEEN_LINES = 10 };

static bool on_terminal(void)
{
    return isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static void draw_bar(guint done, guint total, gint64 seconds)
{
    fputs("\r\033[K[", stderr);
    for (guint column = 0; column < BAR_COLUMNS; column++)
        fputc(column * total < done * BAR_COLUMNS ? '#' : '.', stderr);
    if (done > 0 && seconds > 0) {
        int left = (int)(seconds * (total - done) / done);
        fprintf(stderr, "] %u of %u checked, about %d:%02d left", done, total, left / 60,
                left % 60);
    } else {
        fprintf(stderr, "] %u of %u checked", done, total);
    }
}

bool batch_show_progress(guint done, guint total)
{
    static gint64 start, last_line;
    gint64 now = g_get_monotonic_time() / G_USEC_PER_SEC;
    if (!start)
        start = last_line = now;
    if (on_terminal()) {
        draw_bar(done, total, now - start);
    } else if (now - last_line >= SECONDS_BETWEEN_LINES) {
        fprintf(stderr, "%u of %u checked\n", done, total);
        last_line = now;
    }
    return !waiting_interrupted();
}

void batch_end_progress(void)
{
    if (on_terminal())
        fputs("\r\033[K", stderr);
}

bool parse_seed(const char *text, uint64_t *seed, GError **error)
{
    return g_ascii_string_to_unsigned(text, 10, 0, GRADE_MAX_SEED, seed, NULL) ||
           error_set(error, ERROR_USAGE, "--seed is a whole number from 0 to 2^53 - 1, not \"%s\".",
                     text);
}
