/* Keeps arrays and their copies on the trial's device in step. Every function may raise a Lua
 * error. */
#pragma once

#include "engine/device/work.h"
#include "engine/grade/trial/trial.h"

/* The address of the array at `index`, which is copied there the first time and after a change.
 * `name` is what messages will call it; it may be NULL. */
DevicePtr device_array_bind(lua_State *lua, int index, const char *name);

/* Copies back what the device may have written. Unless a baseline is running, it also fails the
 * case if an input has changed. */
void device_array_collect_all(lua_State *lua);

/* The same after a modelled launch, given its Deeds' stores. Nothing else is known of an output
 * that a sample wrote to. */
void device_array_collect_stores(lua_State *lua, const GArray *stores, bool of_sample);

/* In a timed trial, arranges for a range to get its present contents back before every repeat. */
void device_array_preserve(lua_State *lua, DevicePtr address, size_t bytes);

/* The same for the arrays from index `first` on. Work that will not be repeated has filled them,
 * so they must not be poisoned again. */
void device_array_preserve_since(lua_State *lua, guint first);

/* Tells the trial's tracing of the arrays that the learner's kernel is the first to get. */
void device_array_declare_sources(Trial *trial);
