/* What a name means at a place in the source, and the value that it has in a frame. */
#pragma once

#include "engine/debug/values/value.h"

/* threadIdx and its kin, warpSize, and the debugger's own $lane and $warp. */
bool names_builtin(Thread thread, const char *name, Value *value);
bool names_is_builtin(const char *name);
bool names_is_dim3(const char *name);

/* NULL when no variable of that name is in scope. */
const DwarfVariable *names_find(const Symbols *symbols, const DwarfScope *scope, int line,
                                const char *name);
bool names_enumerator(const Symbols *symbols, const char *name, Value *value);
/* A type that some variable has or points to; NULL when there is none. */
const DwarfType *names_type(const Symbols *symbols, const char *name);

/* DwarfVariable: those of the frame's function that have been declared by its line and are not
 * hidden by others, the outermost first. */
GPtrArray *names_in_frame(const Frame *frame);

/* A reference gives what it refers to. False if the compiler has kept the variable nowhere. */
bool names_value(const Frame *frame, const DwarfVariable *variable, Value *value);
/* The same as text, or a remark in angle brackets. */
char *names_value_text(const Frame *frame, const DwarfVariable *variable);
