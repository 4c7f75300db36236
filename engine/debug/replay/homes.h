/* Gives each of the learner's variables one home. The compiler keeps a scalar in a new register
 * after each assignment, and lanes that took different ways have it in different ones. So a copy
 * into a register of its own is added wherever DWARF says that it moves. For a variable in a
 * function's frame, that register holds its address. Recursion then needs no special care. */
#pragma once

#include "engine/dwarf/dwarf.h"
#include "engine/sim/machine/module.h"

/* Both are indices in Function.kept. */
typedef struct {
    uint32_t value;
    uint32_t is_set; /* a predicate; unused for an address */
} Home;

/* Rewrites the module's functions, before any is decoded. Gives DwarfVariable to Home.
 *
 * Lanes leave a kernel without running its last `ret`, so each way there also gains an instruction
 * on that line, where the learner can stop and see what the last statement did. */
GHashTable *homes_add(DeviceModule *module, const Dwarf *dwarf);

/* Whether it was added: as a copy, or as such a last stop. */
bool homes_is_copy(const PtxInstruction *instruction);
bool homes_is_closing(const PtxInstruction *instruction);

bool file_is_learners(const DeviceModule *module, int file);
