/* A build loaded for debugging, and the places in it where a thread can stop.
 *
 * A point is the first instruction of a statement of the learner's, or of a piece of one: after a
 * branch or a call. Lanes arrive at a line when they come to one of its points from another line.
 */
#pragma once

#include "engine/debug/replay/homes.h"

typedef enum { ARRIVES_IF_NEW_LINE, ARRIVES_ALWAYS, ARRIVES_NEVER } Arrival;

/* Where an instruction is in the source. */
typedef struct {
    const char *file; /* NULL in the toolkit's code */
    int line;
    const DwarfScope *scope;    /* the innermost; NULL if the compiler describes none */
    const DwarfScope *function; /* inlined or not, that is or holds that */
    bool is_point;
    bool is_glue;    /* a jump or a copy, whose line may be only that of the text above it */
    bool is_closing; /* see homes.h */
    Arrival arrival;
    uint32_t run; /* the same for neighbouring points of one line */
} Site;

typedef struct {
    DeviceModule *module;
    Dwarf *dwarf;
    GHashTable *homes; /* DwarfVariable to Home */
    GHashTable *sites; /* PtxFunction to an array of a Site for each instruction */
} Symbols;

/* `module` must be freshly loaded, and is rewritten. `source` is the text of its main file. */
Symbols *symbols_new(DeviceModule *module, const char *source, GError **error);
void symbols_free(Symbols *symbols);

const Site *symbols_site(const Symbols *symbols, const PtxFunction *function,
                         const PtxInstruction *instruction);

/* NULL for a file of the toolkit. */
const char *symbols_file(const Symbols *symbols, int number);

/* Whether it is one of the learner's. */
bool symbols_has_file(const Symbols *symbols, const char *path);

/* Every point, as pointers to Site. */
GPtrArray *symbols_points(const Symbols *symbols);

/* Whether code at `from` is already on the line of `to`, perhaps inside a call inlined there. */
bool site_is_on_line_of(const Site *from, const Site *to);

/* The function that `function` was inlined into, or NULL. */
const DwarfScope *scope_inlined_into(const DwarfScope *function);
