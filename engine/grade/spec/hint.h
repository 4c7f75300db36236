/* Reading the hints of a lab.lua. lab_next_hint chooses among them. */
#pragma once

#include "engine/script/script.h"

typedef struct {
    char *key;  /* names the hint in a workspace */
    char *when; /* the diagnosis that it answers; NULL for a general hint */
    char *text; /* Markdown */
} Hint;

/* Adds the hint, or the group of hints, that is on top of the stack. */
void hint_read(lua_State *lua, GPtrArray *hints);
void hint_free(void *pointer);
