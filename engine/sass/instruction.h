/* Reads one line of a listing. */
#pragma once

#include "engine/sass/sass.h"

enum { CACHED_OPERANDS = 3 };

/* The registers that earlier instructions marked ".reuse", plus one, by their place among the
 * sources and their bank. */
typedef struct {
    int registers[CACHED_OPERANDS][REGISTER_BANKS];
} OperandCache;

/* `text` must outlive the result. Targets and the line of PTX are left for the caller. */
SassInstruction sass_instruction_read(const char *text, uint32_t control, OperandCache *cache);
