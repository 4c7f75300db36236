/* Squares of 8 x 8 elements of 16 bits. One is a register of the warp, or 8 rows of 16 bytes. */
#pragma once

#include "engine/sim/machine/access.h"

enum { SQUARE_ROWS = 8, SQUARE_ROW_BYTES = 16, MAX_SQUARES = 4 };

Plane square_transposed(const Plane *square);

/* What ldmatrix does: lanes 8i to 8i + 7 give the shared addresses of the rows of square i. */
void squares_load(Warp *warp, const Instruction *in, const Plane *rows, int count, Plane *squares);
