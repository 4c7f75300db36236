#include "engine/grade/why/shrink.h"

#include "engine/grade/spec/sizes.h"

typedef struct {
    Inquiry *inquiry;
    Variant best;
    GArray *sizes;   /* CaseSize, of the best */
    bool is_careful; /* the solution is asked about every variant, not only the last */
} Search;

static bool still_fails(Search *search, Variant variant)
{
    Inquiry *inquiry = search->inquiry;
    if (!variant.subject || inquiry_is_spent(inquiry))
        return false;
    g_autoptr(Trial) trial = inquiry_run(inquiry, variant, BY_LEARNER, false);
    bool fails = inquiry_recognises(inquiry, trial) &&
                 (!search->is_careful || inquiry_solution_passes(inquiry, variant));
    if (fails)
        search->best = variant;
    return fails;
}

static bool fails_with_sizes(Search *search)
{
    Session *session = search->inquiry->session;
    const CaseSpec *made =
        sizes_make_case(session->lua, session->spec, search->best.subject, search->sizes);
    return still_fails(search, (Variant){made, search->best.whole_numbers});
}

/* Keeps the new value if it does. */
static bool fails_at(Search *search, CaseSize *size, int64_t steps)
{
    int64_t before = size->value;
    size->value = steps * size->step;
    bool fails = fails_with_sizes(search);
    size->value = fails ? size->value : before;
    return fails;
}

/* Small cases cost least, so it climbs from below in ever longer strides, and then bisects. */
static bool lower(Search *search, CaseSize *size)
{
    int64_t before = size->value;
    int64_t least = search->inquiry->has_solution ? size->least : size->least_used;
    int64_t passing = least / size->step - 1, failing = size->value / size->step;
    for (int64_t stride = 1; passing + stride < failing; stride *= 2) {
        if (fails_at(search, size, passing + stride))
            failing = passing + stride;
        else
            passing += stride;
    }
    while (failing - passing > 1) {
        int64_t middle = passing + (failing - passing) / 2;
        *(fails_at(search, size, middle) ? &failing : &passing) = middle;
    }
    return size->value < before;
}

static Variant search_from(Inquiry *inquiry, Variant start, bool is_careful)
{
    g_autoptr(GArray) sizes =
        sizes_of_case(inquiry->session->lua, inquiry->session->spec, start.subject);
    Search search = {inquiry, start, sizes, is_careful};
    /* One size may hold another up, so it goes round until each has had a turn in vain. */
    for (guint i = 0, in_vain = 0; in_vain < sizes->len; i = (i + 1) % sizes->len)
        in_vain = lower(&search, &g_array_index(sizes, CaseSize, i)) ? 1 : in_vain + 1;
    return search.best;
}

/* A lab that makes its own numbers fails with the very same words. */
static Variant try_whole_numbers(Inquiry *inquiry, Variant own)
{
    Variant whole = {own.subject, .whole_numbers = true};
    g_autoptr(Trial) trial = inquiry_run(inquiry, whole, BY_LEARNER, false);
    inquiry->passes_with_whole_numbers = trial_has_passed(trial);
    bool helps = inquiry_recognises(inquiry, trial) &&
                 !g_str_equal(trial->failure, inquiry->failed->failure) &&
                 inquiry_solution_passes(inquiry, whole);
    return helps ? whole : own;
}

Variant shrink_failure(Inquiry *inquiry)
{
    Variant own = {.subject = inquiry->failed->subject_case};
    /* Only an output's values are worth reading. */
    Variant start = inquiry->failed->is_output_wrong ? try_whole_numbers(inquiry, own) : own;
    Variant smallest = search_from(inquiry, start, false);
    if (smallest.subject == own.subject || inquiry_solution_passes(inquiry, smallest))
        return smallest;
    return search_from(inquiry, start, true);
}

Variant shrink_loosen(Inquiry *inquiry, Variant smallest)
{
    enum { GROWTH = 2 };
    Session *session = inquiry->session;
    g_autoptr(GArray) sizes = sizes_of_case(session->lua, session->spec, smallest.subject);
    /* All grow alike, so that sizes which had to differ still do. */
    for (guint i = 0; i < sizes->len; i++) {
        CaseSize *size = &g_array_index(sizes, CaseSize, i);
        size->value += size->step == 1 && size->value > 0 ? GROWTH : 0;
    }
    Search search = {inquiry, smallest, sizes, .is_careful = true};
    fails_with_sizes(&search);
    return search.best;
}
