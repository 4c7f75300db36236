/* What changed from one run of a program to another, kernel by kernel. */
#pragma once

#include "engine/report/kernel_figures.h"
#include "engine/styled/styled.h"

/* Both hold KernelFigures. The names head the two columns. */
void changes_add_table(StyledText *out, const GArray *before, const GArray *after,
                       const char *name_before, const char *name_after, int width);
