#include "engine/compile/plainly_set.h"

#include <string.h>

enum { MAX_RANK = 4, NOT_ONE = -1 };

/* A mention of the variable that may set it. */
typedef struct {
    const GArray *words;
    int mention, end; /* `end` is just past its indices */
    int rank;
    int sizes[MAX_RANK]; /* the [ of each dimension in the declaration */
    unsigned uncovered;  /* a mask of the dimensions that no loop counts through yet */
} Setting;

static int partner_of(const GArray *words, int at)
{
    return word_at(words, at)->partner;
}

static int next_mention(const GArray *words, int name, int from, int end)
{
    for (int at = from; at < end; at++)
        if (words_are_equal(words, at, name, 1) && !word_is(words, at - 1, "."))
            return at;
    return NOT_ONE;
}

static int statement_start(const GArray *words, int at)
{
    while (at > 0 && !word_is(words, at - 1, "; { }"))
        at = MIN(at - 1, partner_of(words, at - 1));
    return at;
}

/* As in asm("..." : "=r"(x)). */
static bool is_asm_output(const Setting *s)
{
    const char *before = word_at(s->words, s->mention - 1)->start;
    const char *limit = word_at(s->words, s->mention - 2)->start;
    if (*before != '(' || !word_is(s->words, s->end, ")"))
        return false;
    const char *quote = memchr(limit, '"', (size_t)(before - limit));
    return quote && quote[1] == '=';
}

/* The first word of what sets the mention, with only loops before it; or NOT_ONE. */
static int find_setter(const Setting *s)
{
    const GArray *words = s->words;
    if (word_is(words, s->end, "=") && !word_is(words, s->end + 1, "="))
        return s->mention;
    int at = s->mention - 2;
    if (word_is(words, at, "fill_fragment load_matrix_sync") && word_is(words, s->end, ",")) {
        while (word_is(words, at - 1, ":") && word_is_name(words, at - 3))
            at -= 3;
        return at;
    }
    if (!is_asm_output(s))
        return NOT_ONE;
    for (at = s->mention; at > 0 && !word_is(words, at, "; { }"); at--)
        if (word_is(words, at, "asm"))
            return at;
    return NOT_ONE;
}

/* header = "for" "(" type i "=" "0" ";" i "<" size ";" (i "++" | "++" i) ")" */
static bool counts_through(const Setting *s, int header, int dimension)
{
    const GArray *words = s->words;
    int index = s->mention + 2 + 3 * dimension, size = s->sizes[dimension];
    int size_length = partner_of(words, size) - size - 1;
    int counter = header + 3, step = counter + 7 + size_length;
    int stepped = word_is(words, step, "+") ? step + 2 : step;
    int plus = stepped == step ? step + 1 : step;
    return words_are_equal(words, counter, index, 1) && word_is(words, counter + 1, "=") &&
           word_is(words, counter + 2, "0") && word_is(words, counter + 3, ";") &&
           words_are_equal(words, counter + 4, index, 1) && word_is(words, counter + 5, "<") &&
           words_are_equal(words, counter + 6, size + 1, size_length) &&
           word_is(words, step - 1, ";") && words_are_equal(words, stepped, index, 1) &&
           word_is(words, plus, "+") && word_is(words, plus + 1, "+") &&
           partner_of(words, header + 1) == step + 3;
}

/* Whether the words are nothing but headers of loops, each through another dimension. */
static bool take_loops(Setting *s, int from, int end)
{
    for (; from < end && word_is(s->words, from, "for");
         from = partner_of(s->words, from + 1) + 1) {
        int dimension = 0;
        while (dimension < s->rank &&
               !((s->uncovered >> dimension & 1) && counts_through(s, from, dimension)))
            dimension++;
        if (dimension == s->rank)
            return false;
        s->uncovered &= ~(1U << dimension);
    }
    return from == end;
}

static bool has_simple_indices(const Setting *s)
{
    for (int at = s->mention + 1; at < s->end; at += 3)
        if (!word_is(s->words, at, "[") || partner_of(s->words, at) != at + 2)
            return false;
    return true;
}

static int statement_end(const GArray *words, int at)
{
    while (at < (int)words->len && !word_is(words, at, ";"))
        at++;
    return at;
}

/* Gives the { of the block in the rest of which the variable is set, or NOT_ONE. */
static int block_that_sets(Setting *s)
{
    const GArray *words = s->words;
    int setter = has_simple_indices(s) ? find_setter(s) : NOT_ONE;
    int end = statement_end(words, s->mention);
    if (setter == NOT_ONE || next_mention(words, s->mention, s->end, end) != NOT_ONE ||
        !take_loops(s, statement_start(words, setter), setter))
        return NOT_ONE;
    int block = word_at(words, setter)->block;
    for (; s->uncovered; block = word_at(words, block)->block) {
        if (block == NOT_ONE || !take_loops(s, statement_start(words, block), block))
            return NOT_ONE;
        end = partner_of(words, block);
        if (words_hold_any(words, block, end, "break continue"))
            return NOT_ONE;
    }
    /* Until the loops end, only the element that was just set may be used. */
    for (int at = s->mention; (at = next_mention(words, s->mention, at + 1, end)) != NOT_ONE;)
        if (!words_are_equal(words, at, s->mention, s->end - s->mention))
            return NOT_ONE;
    return block;
}

bool is_plainly_set(const GArray *words, int name)
{
    Setting setting = {.words = words};
    int at = name + 1, scope_end = partner_of(words, word_at(words, name)->block);
    for (; word_is(words, at, "[") && setting.rank < MAX_RANK; at = partner_of(words, at) + 1)
        setting.sizes[setting.rank++] = at;
    if (word_is(words, at, "[") || words_hold_any(words, at, scope_end, "case goto #"))
        return false;
    while ((setting.mention = next_mention(words, name, at, scope_end)) != NOT_ONE) {
        setting.end = setting.mention + 1 + 3 * setting.rank;
        setting.uncovered = (1U << setting.rank) - 1;
        int block = block_that_sets(&setting);
        if (block == NOT_ONE)
            return false;
        at = MAX(partner_of(words, block), setting.end);
    }
    return true;
}
