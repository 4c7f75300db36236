/* The link sends the program's own readings of clocks here, so that the worker can tell whether one
 * times work that is still pending. The readings themselves are the real ones. */
#include "engine/host/runtime/runtime.h"

#include <stdatomic.h>
#include <time.h>

static atomic_bool is_told; /* and no call has been made since */

void warpbook_note_call(void)
{
    is_told = false;
}

static void tell(void)
{
    if (is_told)
        return;
    CALL(read_clock, 0);
    is_told = true;
}

/* Each takes at most two words. */
#define AS_WRAPPER(result, name)                            \
    result __real_##name(uintptr_t, uintptr_t);             \
    result __wrap_##name(uintptr_t first, uintptr_t second) \
    {                                                       \
        result reading = __real_##name(first, second);      \
        tell();                                             \
        return reading;                                     \
    }

// NOLINTBEGIN(bugprone-reserved-identifier)
HOST_CLOCKS(AS_WRAPPER)

/* As OpenMP's own library has it, which most programs lack. */
double __wrap_omp_get_wtime(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
// NOLINTEND(bugprone-reserved-identifier)
