/* What the PTX of a -G build says of its source: the types, the variables, where each is kept, and
 * the scopes that they belong to. The compiler writes this as DWARF 2, spelt out in the PTX's text.
 *
 *     g_autoptr(Dwarf) dwarf = dwarf_read(program->ptx, module, &error);
 *     const DwarfVariable *sum = dwarf_variable_in_register(dwarf, function, operand->index);
 *
 * A scalar lives in registers, and in a new one after nearly every assignment. Arrays, structs and
 * whatever has its address taken live in a PTX variable, such as the function's local "depot". The
 * compiler leaves out a bool that is only ever set from a comparison, and unused variables. */
#pragma once

#include "engine/dwarf/type.h"
#include "engine/ptx/ptx.h"

typedef enum {
    DWARF_NOWHERE,
    DWARF_IN_REGISTERS, /* `bindings` */
    DWARF_IN_MEMORY,    /* `memory` and `offset` */
    DWARF_CONSTANT,     /* `constant` */
} DwarfStorage;

enum { DWARF_WHEN_SET = -1 };

/* Lanes that pass `label` have the variable's value in the register `index`. With DWARF_WHEN_SET
 * they have it there once they have set that register. */
typedef struct {
    int label; /* in the function's `labels` */
    uint32_t index;
} DwarfBinding;

typedef struct DwarfScope DwarfScope;

typedef struct {
    const char *name;
    const DwarfType *type;
    const DwarfScope *scope; /* NULL outside any function */
    int file, line;          /* of its declaration; the file is a key of the module's `files` */
    bool is_parameter;

    DwarfStorage storage;
    GArray *bindings; /* DwarfBinding; never NULL */
    const PtxVariable *memory;
    uint64_t offset;
    uint64_t constant; /* its bits */
} DwarfVariable;

typedef enum { DWARF_FUNCTION, DWARF_INLINED, DWARF_BLOCK } DwarfScopeKind;

struct DwarfScope {
    DwarfScopeKind kind;
    const char *name;            /* of a function, inlined or not: "tiled<16>" */
    int file, line;              /* of that function's declaration */
    int call_file, call_line;    /* where it was inlined */
    const PtxFunction *function; /* that holds its instructions */
    int first_label, end_label;  /* around those, in the function's `labels` */
    const DwarfScope *parent;    /* NULL for DWARF_FUNCTION */
    GPtrArray *children;         /* DwarfScope */
    GPtrArray *variables;        /* DwarfVariable, in the order declared */
};

typedef struct {
    GHashTable *functions; /* PtxFunction to DwarfScope */
    GPtrArray *globals;    /* DwarfVariable */
    GPtrArray *variables;  /* DwarfVariable: all of them */
    GPtrArray *scopes;     /* DwarfScope: all of them */
    DwarfTypes *types;
} Dwarf;

/* `module` is `text` parsed, and must outlive the result. PTX without DWARF gives an empty one. */
Dwarf *dwarf_read(const char *text, const PtxModule *module, GError **error);
void dwarf_free(Dwarf *dwarf);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dwarf, dwarf_free)

/* The innermost scope around the function's instruction number `at`; NULL if it has none. */
const DwarfScope *dwarf_scope_at(const Dwarf *dwarf, const PtxFunction *function, uint32_t at);

/* The function, inlined or not, that is or holds `scope`. */
const DwarfScope *dwarf_function_of(const DwarfScope *scope);

/* Each gives NULL if there is none. */
const DwarfVariable *dwarf_variable_in_register(const Dwarf *dwarf, const PtxFunction *function,
                                                uint32_t index);
/* The variable that holds byte `offset` of `memory`. */
const DwarfVariable *dwarf_variable_in_memory(const Dwarf *dwarf, const PtxVariable *memory,
                                              uint64_t offset);
