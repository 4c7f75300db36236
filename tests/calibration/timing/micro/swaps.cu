// Loops around a compare-and-swap of global memory, by few threads or many on each word.
#include "micro.h"

__global__ void add_by_swapping(unsigned *data, unsigned words, int lanes) {
    if (threadIdx.x % 32 >= lanes) return;
    unsigned *word = data + scramble(blockIdx.x * blockDim.x + threadIdx.x) % words * 32, seen = *word, assumed;
    do {
        assumed = seen;
        seen = atomicCAS(word, assumed, assumed + 1);
    } while (seen != assumed);
}

int main() {
    unsigned *data = zeros(16 << 20);
    for (int blocks : {1, 8, 132}) { add_by_swapping<<<blocks, 256>>>(data, 1, 1); done(8 * blocks, "warps swap one word"); }
    for (int blocks : {1, 8}) { add_by_swapping<<<blocks, 256>>>(data, 1, 32); done(256 * blocks, "threads swap one word"); }
    for (unsigned words : {256, 4096, 65536}) { add_by_swapping<<<SMS, 256>>>(data, words, 32); done(256 * SMS, "threads swap %u words", words); }
}
