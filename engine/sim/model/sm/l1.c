#include "engine/sim/model/sm/l1.h"

#include <glib.h>

enum { WAYS = 16 };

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

L1Line *l1_touch(L1 *l1, uint64_t line)
{
    L1Line *set = &l1->lines[(size_t)((uint32_t)(line ^ line >> 29) % l1->set_count) * WAYS];
    L1Line *found = set;
    while (found < set + WAYS && found->key != line + 1)
        found++;
    if (found == set + WAYS) {
        found = set;
        for (L1Line *way = set + 1; way < set + WAYS; way++)
            found = way->used_at < found->used_at ? way : found;
        *found = (L1Line){.key = line + 1};
    }
    found->used_at = ++l1->clock;
    return found;
}
