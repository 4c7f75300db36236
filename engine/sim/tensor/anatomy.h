/* Where the Tensor Core instruction that a warp is running finds each element, for listeners that
 * follow elements and not requests. */
#pragma once

#include "engine/sim/tensor/operands.h"
#include "engine/sim/tensor/tile.h"

enum { MAX_WARP_ENTRIES = 1024 }; /* of any matrix of one warp's product */

/* A matrix of a product: in the registers of a PTX operand, or else in shared memory. */
typedef struct {
    const Registers *registers;
    uint32_t operand;
    Tile tile;
} ProductMatrix;

typedef struct {
    const Product *product;
    Warp *warps; /* which share the rows of A, C and D evenly */
    int warp_count;
    ProductMatrix a, b, c, d; /* C has no registers when the sums start at zero */
    bool is_sparse;
    uint8_t depths[MAX_WARP_ENTRIES]; /* if so: see product_compute */
} ProductAnatomy;

/* For a ProductEvent: of mma or wmma, and of wgmma. */
void mma_anatomy(Warp *warp, const Instruction *in, ProductAnatomy *anatomy);
void wgmma_anatomy(Warp *warp, const Instruction *in, ProductAnatomy *anatomy);

/* The address, in `in->memory.space`, of a byte of a lane's registers, counted through all that
 * the instruction lists. For ldmatrix and stmatrix, and for wmma's loads and stores. */
uint64_t squares_byte_address(const Warp *warp, const Instruction *in, uint32_t lane,
                              uint32_t byte);
uint64_t wmma_byte_address(const Warp *warp, const Instruction *in, uint32_t lane, uint32_t byte);
bool wmma_is_transfer(const Instruction *in);

/* Of the load or store of a fragment that the warp is running, in elements. */
uint32_t wmma_leading_dimension(const Warp *warp, const Instruction *in);
