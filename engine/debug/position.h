/* What the debugger's moves have in common. */
#pragma once

#include "engine/debug/debugger.h"
#include "engine/debug/search.h"

/* Loads a launch that the history has, and leaves the replay before its first visit. */
bool position_enter(Debugger *debugger, guint launch, GError **error);
/* Makes `stop` of that launch the debugger's, with all findings before it taken as passed. */
bool position_settle(Debugger *debugger, guint launch, Stop stop, GError **error);

/* A search of the present launch, without traps. */
Search position_search(const Debugger *debugger, Goal goal);
