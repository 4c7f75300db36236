/* A value of the learner's program, as one thread sees it: either a place in memory, which is read
 * only when its contents are wanted, or a few bytes of its own. */
#pragma once

#include "engine/debug/replay/thread.h"

enum { HELD_BYTES = 16 };

typedef struct {
    const DwarfType *type;
    bool in_memory;
    uint64_t address; /* generic */
    uint8_t held[HELD_BYTES];
    bool is_unset; /* of one that is held */
} Value;

/* The types that C's arithmetic gives, and that casts can name. */
typedef enum {
    BASIC_BOOL,
    BASIC_CHAR,
    BASIC_UNSIGNED_CHAR,
    BASIC_SHORT,
    BASIC_UNSIGNED_SHORT,
    BASIC_INT,
    BASIC_UNSIGNED,
    BASIC_LONG,
    BASIC_UNSIGNED_LONG,
    BASIC_FLOAT,
    BASIC_DOUBLE,
    BASIC_HALF,
    BASIC_BFLOAT,
    BASIC_VOID,
    BASIC_COUNT,
} BasicType;

const DwarfType *basic_type(BasicType type);
/* By any of its spellings, such as "uint32_t"; NULL when there is none. */
const DwarfType *basic_type_named(const char *name);
/* That of threadIdx. */
const DwarfType *dim3_type(void);

/* __half and its kin are structs to the compiler, and floats here. */
bool type_is_real(const DwarfType *type);
bool type_is_integer(const DwarfType *type);

static inline bool type_is_scalar(const DwarfType *type)
{
    return type_is_real(type) || type_is_integer(type) || type->kind == DWARF_POINTER;
}

/* A scalar's contents. An integer's bits are extended as its sign demands. */
typedef struct {
    const DwarfType *type;
    uint64_t bits;
    double real;
} Number;

typedef enum { CONTENTS_KNOWN, CONTENTS_UNSET, CONTENTS_UNREADABLE } Contents;

static inline Value value_at(const DwarfType *type, uint64_t address)
{
    return (Value){.type = type, .in_memory = true, .address = address};
}

Value value_holding(const DwarfType *type, uint64_t bits);
Value value_of_number(Number number);
/* The part of type `type` that starts `offset` bytes in. */
Value value_part(Value whole, const DwarfType *type, uint64_t offset);
Value value_member(Thread thread, Value whole, const DwarfMember *member);

Contents value_fetch(Thread thread, Value value, Number *number);
/* As a cast does. */
Number number_convert(Number number, const DwarfType *type);
bool number_is_true(Number number);

/* How many elements an array has, or how many lie from a pointer to the end of what it points
 * into. 0 if that is not known. */
uint64_t value_extent(Thread thread, const DwarfType *element, uint64_t address);

/* The array or variable that an address points into, such as "a" or "tile", and the offset there.
 * NULL when it has no name. */
char *address_name(Thread thread, uint64_t address, uint64_t *offset);

/* gdb's letters: x, t, d, u or c. 0 is the type's own form. */
typedef char ValueFormat;

void number_append(GString *text, Number number, ValueFormat format);
/* Long arrays are cut short. */
char *value_to_text(Thread thread, Value value, ValueFormat format);

#define UNSET_TEXT "<unset>"
