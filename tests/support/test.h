/* What every test program includes: cmocka, and checks that show the text they failed on. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>

/* The exit status that CTest reports as "skipped". */
enum { EXIT_SKIPPED = 77 };

#define TEST(name) static void name(G_GNUC_UNUSED void **state)

/* For a test that differs from its neighbours mainly in how long it keeps the simulator running,
 * which takes ten times as long under the sanitizers. */
#ifdef WARPBOOK_SANITIZE
#define skip_long_run_if_sanitized() skip()
#else
#define skip_long_run_if_sanitized() (void)0
#endif

#define assert_contains(text, part) check_contains(text, part, TRUE, __FILE__, __LINE__)
#define assert_lacks(text, part) check_contains(text, part, FALSE, __FILE__, __LINE__)

void check_contains(const char *text, const char *part, gboolean wanted, const char *file,
                    int line);
