/* The Lua API of labs. */
#pragma once

#include "engine/grade/trial/session.h"

/* Opens a Lua state with all of it. Without a session, a script can be loaded but not run. */
lua_State *library_open(const Lab *lab, Session *session);
