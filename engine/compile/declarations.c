#include "engine/compile/declarations.h"

#include "engine/compile/plainly_set.h"

#include <stdbool.h>

/* Proving a variable set reads the rest of its block, so past this many each is simply in doubt. */
enum { MOST_PROOFS = 500, LONGEST_TYPE = 200, NOT_ONE = -1 };

static const char statement_words[] =
    "return else goto using typedef delete new throw case default do "
    "break continue asm namespace if for while switch template";
static const char lasting_words[] = "static extern __constant__ constexpr";
static const char words_with_arguments[] = "alignas __align__ __attribute__ decltype";

typedef struct {
    const GArray *words;
    const char *text;
    GArray *found;
    int proofs;
} Scan;

/* arguments = "<" ... ">" */
static int skip_template_arguments(const GArray *words, int at)
{
    for (int depth = 0, end = at + LONGEST_TYPE; at < end && !word_is(words, at, "; { }"); at++) {
        depth += word_is(words, at, "<") - word_is(words, at, ">");
        at = MAX(at, word_at(words, at)->partner);
        if (depth == 0)
            return at + 1;
    }
    return NOT_ONE;
}

/* type = (name | "::" | arguments | "*")+, up to the name that it declares */
static int find_first_name(const GArray *words, int start)
{
    int at = start;
    while (at != NOT_ONE && at < start + LONGEST_TYPE) {
        if (word_is(words, at, statement_words))
            return NOT_ONE;
        if (word_is(words, at, words_with_arguments))
            at = word_at(words, at + 1)->partner + 1;
        else if (word_is(words, at, ":") && word_is(words, at + 1, ":"))
            at += 2;
        else if (word_is_name(words, at) || (at > start && word_is(words, at, "*")))
            at++;
        else if (at > start && word_is(words, at, "<"))
            at = skip_template_arguments(words, at);
        else
            break;
    }
    int name = at - 1;
    bool has_type = name > start && !word_is(words, name - 1, ": struct class union enum");
    return has_type && word_is_name(words, name) ? name : NOT_ONE;
}

static int skip_brackets(const GArray *words, int at)
{
    while (word_is(words, at, "["))
        at = word_at(words, at)->partner + 1;
    return at;
}

static int skip_initialiser(const GArray *words, int at)
{
    while (at < (int)words->len && !word_is(words, at, ", ; ) }"))
        at = MAX(at, word_at(words, at)->partner) + 1;
    return at;
}

/* declarator = "*"* name ("[" ... "]")* initialiser?
 * Gives the semicolon after a list of them, and collects the names that have no initialiser. */
static int read_declarators(const GArray *words, int at, GArray *bare)
{
    for (;; at++) {
        while (word_is(words, at, "* const __restrict__"))
            at++;
        if (!word_is_name(words, at))
            return NOT_ONE;
        int name = at;
        at = skip_brackets(words, at + 1);
        if (word_is(words, at, "= ( {"))
            at = skip_initialiser(words, at);
        else
            g_array_append_val(bare, name);
        if (!word_is(words, at, ","))
            return word_is(words, at, ";") ? at : NOT_ONE;
    }
}

static void add(Scan *scan, const Word *name, const Word *semicolon, bool is_shared)
{
    Declaration declaration = {name ? g_strndup(name->start, (gsize)name->length) : NULL,
                               name ? (size_t)(semicolon->start + 1 - scan->text) : 0, is_shared};
    g_array_append_val(scan->found, declaration);
}

static void read_statement(Scan *scan, int start, bool can_be_followed)
{
    const GArray *words = scan->words;
    int first = find_first_name(words, start);
    if (first == NOT_ONE)
        return;
    bool is_shared = words_hold_any(words, start, first, "__shared__");
    if (!is_shared && words_hold_any(words, start, first, lasting_words))
        return;
    g_autoptr(GArray) bare = g_array_new(FALSE, FALSE, sizeof(int));
    int semicolon = read_declarators(words, first, bare);
    for (guint i = 0; semicolon != NOT_ONE && i < bare->len; i++) {
        int name = g_array_index(bare, int, i);
        if (!can_be_followed)
            add(scan, NULL, NULL, false);
        else if (is_shared || scan->proofs++ >= MOST_PROOFS || !is_plainly_set(words, name))
            add(scan, word_at(words, name), word_at(words, semicolon), is_shared);
    }
}

static bool opens_type(const GArray *words, int brace)
{
    return word_is(words, brace - 1, "struct class union") ||
           word_is(words, brace - 2, "struct class union");
}

static void read_body(Scan *scan, int brace)
{
    const GArray *words = scan->words;
    int header_end = 0; /* of the latest `for` */
    for (int at = brace; at < word_at(words, brace)->partner; at++) {
        if (word_is(words, at, "{") && opens_type(words, at)) {
            add(scan, NULL, NULL, false);
            at = word_at(words, at)->partner;
        } else if (word_is(words, at, "(") && word_is(words, at - 1, "for")) {
            read_statement(scan, at + 1, false);
            header_end = word_at(words, at)->partner;
        } else if (at > header_end && word_is(words, at, "{ } ; #")) {
            read_statement(scan, at + 1, true);
        }
    }
}

static bool has_macro(const char *text, const char *body)
{
    g_autofree char *pattern = g_strconcat("^\\s*#\\s*define\\s+\\w++(?:.|\\\\\\n)*?", body, NULL);
    return g_regex_match_simple(pattern, text, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

static void declaration_clear(void *declaration)
{
    g_free(((Declaration *)declaration)->name);
}

GArray *declarations_find(const char *text)
{
    g_autoptr(GArray) words = words_of(text);
    Scan scan = {
        .words = words, .text = text, .found = g_array_new(FALSE, FALSE, sizeof(Declaration))};
    g_array_set_clear_func(scan.found, declaration_clear);
    if (has_macro(text, "\\b(float|double|int|unsigned|half)\\s+\\w+(\\[.*?\\])?\\s*;"))
        add(&scan, NULL, NULL, false);
    /* Behind a macro, any function may be the device's. */
    bool hides_keywords = has_macro(text, "__(device|global)__");
    bool is_device_code = false;
    for (int at = 0; at < (int)words->len; at++) {
        if (word_is(words, at, "__global__ __device__") ||
            (hides_keywords && word_is(words, at, ")"))) {
            is_device_code = true;
        } else if (word_is(words, at, ";")) {
            is_device_code = false;
        } else if (is_device_code && word_is(words, at, "{")) {
            read_body(&scan, at);
            at = word_at(words, at)->partner;
            /* A constructor's body follows the braces that set its members. */
            is_device_code = word_is(words, at + 1, ", {");
        }
    }
    return scan.found;
}
