// Instructions whose cost depends on how their lanes fall: matches, and copies into padded rows.
#include "micro.h"

template <bool ANY> __global__ void matches(unsigned *data, int rounds, unsigned values) {
    unsigned own = threadIdx.x % values, found = 0;
    int same;
    ROUNDS(r, rounds) REPEAT(i, 8) found = ANY ? __match_any_sync(~0u, own + (found == 3)) : __match_all_sync(~0u, own + (found == 3), &same);
    data[threadIdx.x] = found;
}

// `lanes` lanes copy a row of 16 bytes each, to rows that lie `pitch` bytes apart.
template <bool CACHED> __global__ void copy_rows(const char *data, int rounds, int lanes, int pitch) {
    __shared__ __align__(128) char tile[40960];
    unsigned row = threadIdx.x / lanes, column = threadIdx.x % lanes * 16, to = __cvta_generic_to_shared(tile) + row * pitch + column;
    ROUNDS(r, rounds) {
        const char *from = data + (r % 16 * 512 + row) * 1024 + column;
        if (CACHED) asm volatile("cp.async.ca.shared.global [%0], [%1], 16;" :: "r"(to), "l"(from));
        else asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" :: "r"(to), "l"(from));
        asm volatile("cp.async.commit_group; cp.async.wait_group 2;" ::: "memory");
    }
    asm volatile("cp.async.wait_all;" ::: "memory");
}

int main() {
    unsigned *data = zeros(16 << 20);
    for (int warps : {1, 32}) {
        for (unsigned values : {1, 8, 32}) { matches<true><<<1, 32 * warps>>>(data, 50, values); done(400 * warps, "match any of %u values, %d warps", values, warps); }
        matches<false><<<1, 32 * warps>>>(data, 50, 32); done(400 * warps, "match all, %d warps", warps);
    }
    for (int lanes : {2, 4, 8, 16})
        for (int padding : {0, 16, 32}) { copy_rows<false><<<1, 512>>>((char *)data, 512, lanes, 16 * lanes + padding); done(512 * 16, "copy rows of %d bytes, padded by %d", 16 * lanes, padding); }
    for (int lanes : {4, 8}) { copy_rows<true><<<1, 512>>>((char *)data, 512, lanes, 16 * lanes + 16); done(512 * 16, "copy rows of %d bytes through L1, padded by 16", 16 * lanes); }
}
