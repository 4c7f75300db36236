/* The compiler often leaves out a bool that is set from a comparison. This adds it to the Dwarf,
 * where the source and the code show it beyond doubt. */
#pragma once

#include "engine/dwarf/dwarf.h"

/* `source` is the text of the file `main_file`. */
void omissions_fill(Dwarf *dwarf, const PtxModule *module, const char *main_file,
                    const char *source);
