/* The main function of a program lab, which calls the learner's function with the worker's
 * arguments. On x86-64 and AArch64, integers and reals fill separate sequences of registers and a
 * function ignores what it does not take, so one call fits every signature. */
#include "engine/host/runtime/runtime.h"

#include <stdio.h>

#define EIGHT(type) type, type, type, type, type, type, type, type
#define EIGHT_OF(a) (a)[0], (a)[1], (a)[2], (a)[3], (a)[4], (a)[5], (a)[6], (a)[7]

/* The link gives this name to the learner's function. */
void warpbook_entry(EIGHT(double), EIGHT(uint64_t), EIGHT(uint64_t), EIGHT(uint64_t));

int __wrap_main(void) // NOLINT(bugprone-reserved-identifier)
{
    /* What was printed before a crash is the learner's best clue. */
    setvbuf(stdout, NULL, _IOLBF, 0);
    EntryFrame frame;
    if (CALL(enter, .result = (Address)&frame) != 0)
        return 1;
    warpbook_entry(EIGHT_OF(frame.reals), EIGHT_OF(frame.integers), EIGHT_OF(frame.integers + 8),
                   EIGHT_OF(frame.integers + 16));
    return CALL(leave, 0);
}
