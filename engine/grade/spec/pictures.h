/* The `pictures` of a lab or of one of its checks. */
#pragma once

#include "engine/script/script.h"

/* Reads that field of the table on top of the stack. NULL when there is no such field. */
GStrv pictures_read(lua_State *lua);
