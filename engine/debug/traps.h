/* Breakpoints and watchpoints, which share their numbers as in gdb. */
#pragma once

#include "engine/debug/values/evaluate.h"

typedef enum { TRAP_BREAK, TRAP_WRITE, TRAP_READ, TRAP_ACCESS } TrapKind;

/* Which launch, counted from 0, and which run of the lab's code it is of: each case has its own
 * memory. A whole program is one run. */
typedef struct {
    guint launch, run;
} LaunchPlace;

typedef struct {
    int number;
    TrapKind kind;
    bool is_enabled, is_temporary;
    uint64_t hits;
    char *condition_text; /* NULL without one */
    Expression *condition;

    char *file; /* of a breakpoint */
    int line;

    /* A watchpoint on shared or global memory watches `place`, for every thread that can reach it.
     * Any other watches `expression`, in the call where it was set. */
    char *text;
    Expression *expression;
    bool is_on_memory;
    Value place;
    LaunchPlace set_in;
    ThreadId owner;
    const DwarfScope *function;
    uint32_t depth;
} Trap;

typedef struct {
    GPtrArray *list; /* Trap */
    int last_number;
} Traps;

Traps traps_new(void);
void traps_clear(Traps *traps);

/* Finds the line with code for "12", "file.cuh:12" or a function's name. `file` is the symbols'. */
bool traps_locate(const Symbols *symbols, const char *where, const char **file, int *line,
                  GError **error);

/* Errors are whole sentences. `condition` may be NULL. */
Trap *traps_add_break(Traps *traps, const Symbols *symbols, const SourceNames *names,
                      const char *where, const char *condition, GError **error);
Trap *traps_add_watch(Traps *traps, const Frame *frame, LaunchPlace place, const SourceNames *names,
                      TrapKind kind, const char *text, const char *condition, GError **error);
bool trap_set_condition(Trap *trap, const Symbols *symbols, const SourceNames *names,
                        const char *condition, GError **error);

Trap *traps_find(const Traps *traps, int number);
/* The first breakpoint there, or NULL. */
Trap *traps_at_line(const Traps *traps, const char *file, int line);
bool traps_any_enabled(const Traps *traps);
/* Such a watchpoint must follow its thread from the start, to know the value before. */
bool traps_watch_a_thread(const Traps *traps);
