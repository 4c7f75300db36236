#include "engine/sim/model/sm/l1.h"

#include <glib.h>

enum { WAYS = 16 };
/* From 0 for the next line to go to 1 for the last ("loads beside stores to 512 KB"). */
static const double STORED_RECENCY = 0.62;

void l1_init(L1 *l1, uint32_t line_count)
{
    /* An odd number of sets spreads strides that are powers of two, as the hardware's hash does. */
    uint32_t set_count = line_count / WAYS | 1;
    *l1 = (L1){.lines = g_new0(L1Line, (size_t)set_count * WAYS), .set_count = set_count};
}

void l1_clear(L1 *l1)
{
    g_free(l1->lines);
}

static L1Line *set_of(const L1 *l1, uint64_t line)
{
    return &l1->lines[(size_t)((uint32_t)(line ^ line >> 29) % l1->set_count) * WAYS];
}

static L1Line *find(L1Line *set, uint64_t line)
{
    for (L1Line *way = set; way < set + WAYS; way++)
        if (way->key == line + 1)
            return way;
    return NULL;
}

static L1Line *least_recent(L1Line *set)
{
    L1Line *least = set;
    for (L1Line *way = set + 1; way < set + WAYS; way++)
        least = way->used_at < least->used_at ? way : least;
    return least;
}

L1Line *l1_touch(L1 *l1, uint64_t line)
{
    L1Line *set = set_of(l1, line), *found = find(set, line);
    if (!found) {
        found = least_recent(set);
        *found = (L1Line){.key = line + 1};
    }
    found->used_at = ++l1->clock;
    return found;
}

void l1_pass_through(L1 *l1, uint64_t line)
{
    L1Line *set = set_of(l1, line), *found = find(set, line);
    if (found) {
        found->used_at = ++l1->clock;
        return;
    }
    found = least_recent(set);
    uint32_t age = l1->clock++ - found->used_at;
    *found =
        (L1Line){.key = line + 1, .used_at = found->used_at + (uint32_t)(age * STORED_RECENCY)};
}
