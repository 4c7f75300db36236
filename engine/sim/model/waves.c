#include "engine/sim/model/waves.h"

#include <glib.h>
#include <math.h>

enum { MOST_RESIDENT = 32 };

typedef struct {
    const BlockLoad *load;
    double left; /* the share of it */
} Resident;

typedef struct {
    Resident residents[MOST_RESIDENT];
    uint32_t count;
    double updated_at, next_end;
} CoarseSm;

/* Its latency and its turn at the SM overlap only in part. */
static double duration(BlockLoad load, uint32_t company, Pace pace)
{
    double alone = load.longest_warp * pace.lone_cycles;
    double shared = load.total * pace.shared_cycles * company;
    return sqrt(sqrt(alone * alone * alone * alone + shared * shared * shared * shared)) + 1;
}

static void advance(CoarseSm *sm, double now, Pace pace)
{
    for (Resident *resident = sm->residents; resident < sm->residents + sm->count; resident++)
        resident->left -= (now - sm->updated_at) / duration(*resident->load, sm->count, pace);
    sm->updated_at = now;
}

/* Puts the block that will end first last. */
static void look_ahead(CoarseSm *sm, Pace pace)
{
    sm->next_end = INFINITY;
    Resident *first = sm->residents;
    for (Resident *resident = sm->residents; resident < sm->residents + sm->count; resident++) {
        double end = sm->updated_at + resident->left * duration(*resident->load, sm->count, pace);
        first = end < sm->next_end ? resident : first;
        sm->next_end = MIN(end, sm->next_end);
    }
    if (sm->count == 0)
        return;
    Resident last = sm->residents[sm->count - 1];
    sm->residents[sm->count - 1] = *first;
    *first = last;
}

double waves_cycles(const BlockLoad *loads, uint64_t count, uint32_t sms, Pace pace)
{
    g_assert(pace.resident_blocks > 0 && pace.resident_blocks <= MOST_RESIDENT);
    g_autofree CoarseSm *all = g_new0(CoarseSm, sms);
    uint64_t next = 0;
    for (; next < MIN(count, (uint64_t)sms * pace.resident_blocks); next++) {
        CoarseSm *sm = &all[next % sms];
        sm->residents[sm->count++] = (Resident){&loads[next], 1};
    }
    for (uint32_t i = 0; i < sms; i++)
        look_ahead(&all[i], pace);

    double now = 0;
    for (uint64_t ended = 0; ended < count; ended++) {
        CoarseSm *sm = all;
        for (CoarseSm *other = all + 1; other < all + sms; other++)
            sm = other->next_end < sm->next_end ? other : sm;
        now = sm->next_end;
        advance(sm, now, pace);
        if (next < count)
            sm->residents[sm->count - 1] = (Resident){&loads[next++], 1};
        else
            sm->count--;
        look_ahead(sm, pace);
    }
    return now;
}

double waves_even_cycles(BlockLoad load, uint64_t count, uint32_t sms, Pace pace)
{
    uint64_t on_busiest = (count + sms - 1) / sms, full_waves = on_busiest / pace.resident_blocks;
    uint32_t in_tail = (uint32_t)(on_busiest % pace.resident_blocks);
    return (double)full_waves * duration(load, pace.resident_blocks, pace) +
           (in_tail ? duration(load, in_tail, pace) : 0);
}

BlockLoad mean_load(const BlockLoad *loads, uint64_t count)
{
    double total = 0, longest_warp = 0;
    for (uint64_t i = 0; i < count; i++) {
        total += loads[i].total;
        longest_warp += loads[i].longest_warp;
    }
    return (BlockLoad){(float)(total / (double)count), (float)(longest_warp / (double)count)};
}

BlockLoad largest_load(const BlockLoad *loads, uint64_t count)
{
    BlockLoad largest = loads[0];
    for (uint64_t i = 1; i < count; i++)
        largest = loads[i].total > largest.total ? loads[i] : largest;
    return largest;
}
