#include "engine/sim/tensor/fragment.h"

#include "engine/hardware/model.h"

enum { SQUARE_LINES = 8, LANES_PER_LINE = 4, TALL_LINES = 16 };

int fragment_rows(Fragment fragment)
{
    return fragment.role == MATRIX_B ? fragment.k : fragment.m;
}

int fragment_columns(Fragment fragment)
{
    return fragment.role == MATRIX_A ? fragment.k : fragment.n;
}

int fragment_elements(Fragment fragment)
{
    return fragment_rows(fragment) * fragment_columns(fragment) / WARP_SIZE;
}

int fragment_square_elements(Fragment fragment)
{
    return fragment.role == MATRIX_C ? 2 : fragment.bits < 32 ? 32 / fragment.bits : 1;
}

MatrixPlace fragment_place(Fragment fragment, int lane, int element)
{
    /* The hardware multiplies 16 rows by 8 columns, so it works out wmma's 8 x 32 transposed. */
    bool transposed = fragment.m < TALL_LINES && fragment.n > TALL_LINES;
    bool lines_are_columns = fragment.role == MATRIX_B || (fragment.role == MATRIX_C && transposed);
    int lines = lines_are_columns ? fragment_columns(fragment) : fragment_rows(fragment);
    int length = lines_are_columns ? fragment_rows(fragment) : fragment_columns(fragment);

    /* Squares go down 16 lines and then along them; those of B go along first. */
    int held = fragment_square_elements(fragment), square = element / held;
    int down = lines >= TALL_LINES && (fragment.role != MATRIX_B || transposed) ? 2 : 1;
    int across = length / (LANES_PER_LINE * held);
    int line =
        (square / (down * across) * down + square % down) * SQUARE_LINES + lane / LANES_PER_LINE;
    int along =
        (square / down % across * LANES_PER_LINE + lane % LANES_PER_LINE) * held + element % held;
    return lines_are_columns ? (MatrixPlace){along, line} : (MatrixPlace){line, along};
}
