#include "engine/compile/device_only.h"

#include "engine/compile/words.h"

#include <string.h>

/* Directives stay, since an #if may end outside the function. */
static void blank(char *text, size_t from, size_t end)
{
    bool in_directive = false;
    for (size_t at = from; at < end; at++) {
        if (text[at] == '\n') {
            bool is_continued = in_directive && text[at - 1] == '\\';
            in_directive = is_continued || text[at + 1 + strspn(text + at + 1, " \t")] == '#';
        } else if (!in_directive) {
            text[at] = ' ';
        }
    }
}

static void blank_host_functions(const char *text, char *copy)
{
    g_autoptr(GArray) words = words_of(text);
    for (int at = 0, start = 0; at < (int)words->len; at++) {
        if (word_is(words, at, "{")) {
            int end = word_at(words, at)->partner;
            if (word_is(words, at - 1, ")") &&
                !words_hold_any(words, start, at, "__global__ __device__ constexpr #"))
                blank(copy, (size_t)(word_at(words, start)->start - text),
                      (size_t)(word_at(words, end)->start + 1 - text));
            at = end;
        }
        if (word_is(words, at, "; }") || (at == start && word_is(words, at, "#")))
            start = at + 1;
    }
}

char *device_only_text(const char *text)
{
    g_autoptr(GRegex) host_only =
        g_regex_new("^[ \\t]*(#[ \\t]*include[ "
                    "\\t]*<(iostream|iomanip|[fs]stream|vector|string|chrono|random|algorithm|"
                    "numeric|memory|thread|map|ctime|time\\.h|sys/"
                    "time\\.h|unistd\\.h|cublas_v2\\.h|cuda_runtime(_api)?\\.h)>|"
                    "using namespace std;)",
                    G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autofree char *copy = g_strdup(text);
    blank_host_functions(text, copy);
    return g_regex_replace_literal(host_only, copy, -1, 0, "", 0, NULL);
}
