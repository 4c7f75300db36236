/* What a resident warp can be doing in one cycle. The names are Nsight Compute's. */
#pragma once

// clang-format off
#define STALLS(X)                                                                    \
    X(SELECTED,           selected,           "issuing an instruction")              \
    X(NOT_SELECTED,       not_selected,       "ready, but another warp goes first")  \
    X(WAIT,               wait,               "waiting for arithmetic")              \
    X(LONG_SCOREBOARD,    long_scoreboard,    "waiting for global memory")           \
    X(SHORT_SCOREBOARD,   short_scoreboard,   "waiting for shared memory or a slow function") \
    X(BARRIER,            barrier,            "waiting for other warps")               \
    X(MATH_PIPE_THROTTLE, math_pipe_throttle, "queuing for an arithmetic unit")      \
    X(MIO_THROTTLE,       mio_throttle,       "queuing for shared memory or a slow function") \
    X(LG_THROTTLE,        lg_throttle,        "queuing for global or local memory")  \
    X(DISPATCH_STALL,     dispatch_stall,     "waiting to read registers")           \
    X(BRANCH_RESOLVING,   branch_resolving,   "waiting for a branch")                \
    X(NO_INSTRUCTION,     no_instruction,     "waiting for its code to arrive")      \
    X(MEMBAR,             membar,             "waiting at a memory fence")           \
    X(DRAIN,              drain,              "finished, but for its stores")        \
    X(SLEEPING,           sleeping,           "sleeping")
// clang-format on

#define AS_ENUM(id, name, meaning) STALL_##id,
typedef enum { STALLS(AS_ENUM) STALL_COUNT } Stall;
#undef AS_ENUM

/* Warp cycles in each state. In a report they are shares, which add up to 1 or are all 0. */
typedef struct {
    double of[STALL_COUNT];
} StallMix;

const char *stall_name(Stall stall);
/* In a learner's words: "waiting for global memory". */
const char *stall_meaning(Stall stall);

double stalls_total(const StallMix *stalls);
void stalls_add(StallMix *total, const StallMix *part, double weight);
StallMix stalls_as_shares(const StallMix *stalls);
/* The state with the most cycles; the first of several. */
Stall stalls_largest(const StallMix *stalls);
