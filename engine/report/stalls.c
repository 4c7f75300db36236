#include "engine/report/stalls.h"

const char *stall_name(Stall stall)
{
#define AS_NAME(id, name, meaning) #name,
    return (const char *[]){STALLS(AS_NAME)}[stall];
}

const char *stall_meaning(Stall stall)
{
#define AS_MEANING(id, name, meaning) meaning,
    return (const char *[]){STALLS(AS_MEANING)}[stall];
}

double stalls_total(const StallMix *stalls)
{
    double total = 0;
    for (Stall stall = 0; stall < STALL_COUNT; stall++)
        total += stalls->of[stall];
    return total;
}

void stalls_add(StallMix *total, const StallMix *part, double weight)
{
    for (Stall stall = 0; stall < STALL_COUNT; stall++)
        total->of[stall] += weight * part->of[stall];
}

StallMix stalls_as_shares(const StallMix *stalls)
{
    StallMix shares = {0};
    double total = stalls_total(stalls);
    if (total > 0)
        stalls_add(&shares, stalls, 1 / total);
    return shares;
}

Stall stalls_largest(const StallMix *stalls)
{
    Stall largest = 0;
    for (Stall stall = 1; stall < STALL_COUNT; stall++)
        if (stalls->of[stall] > stalls->of[largest])
            largest = stall;
    return largest;
}
