/* The code that a trial runs: the learner's file, or a trusted one of the lab's. Every function may
 * raise a Lua error. */
#pragma once

#include "engine/grade/trial/build.h"
#include "engine/grade/trial/trial.h"

/* Gives the path and text of a trusted file or, for NULL, of the learner's, as new strings. */
bool subject_read(const Trial *trial, const char *file, char **path, char **text, GError **error);

/* Gives in `folder` a copy of the headers that the lab supplies, or NULL if it has none. The
 * learner's compiler must not see the lab's own folder, which holds the solution. */
bool subject_supply_headers(const Trial *trial, char **folder, GError **error);

/* Compiles a trusted file of the lab's folder or, for NULL, the trial's subject. A session does so
 * once. Raises a Lua error if it cannot. */
const Build *subject_build(lua_State *lua, const char *file);

/* Loads it on the trial's device, once. */
DeviceModule *subject_load(lua_State *lua, const Build *build);

/* Fails the case because the learner's file lacks, or misdeclares, what the lab needs. Takes both
 * strings. */
G_GNUC_NORETURN void subject_refuse(lua_State *lua, int line, char *message, char *advice);
