// Which instructions wait behind which, and what it costs for lanes to part and meet again.
#include "access.h"

__constant__ unsigned table[64];
struct special { static __device__ unsigned at(size_t where) { float v = where; asm volatile("lg2.approx.ftz.f32 %0, %0;" : "+f"(v)); return v == 99; } };
struct constant { static __device__ unsigned at(size_t where) { return *(unsigned *)((char *)table + (where & 4)); } };
struct shuffle { static __device__ unsigned at(size_t where) { return __shfl_xor_sync(~0u, where & 1, 1); } };
struct meeting { static __device__ unsigned at(size_t) { asm volatile("bar.sync 1, 128;"); return 0; } };

// Four warps follow a chain of Victim, while the rest keep a queue full with conflicts.
template <class Victim, bool VICTIM_SHARED, class Jam, bool JAM_SHARED> __global__ void behind(unsigned *data, int rounds, int drift) {
    __shared__ __align__(128) unsigned tile[4096];
    for (int i = threadIdx.x; i < 4096; i += blockDim.x) tile[i] = 0;
    __syncthreads();
    size_t shared = __cvta_generic_to_shared(tile), where = (JAM_SHARED ? shared : (size_t)data) + threadIdx.x % 32 * 16;
    unsigned at = 0;
    if (threadIdx.x < 128) ROUNDS(r, rounds) REPEAT(i, 8) at = Victim::at((VICTIM_SHARED ? shared : (size_t)data) + at);
    else ROUNDS(r, rounds / 4) { REPEAT(i, 8) at ^= Jam::at(where + i * 512); where += drift; }
    data[8192 + threadIdx.x] = at;
}

// With `lanes` 1, odd lanes skip a body that is too long to predicate.
__global__ void skip(unsigned *data, int rounds, int lanes) {
    unsigned v = threadIdx.x;
    ROUNDS(r, rounds) {
        if (((threadIdx.x + r) & lanes) == 0) REPEAT(i, 24) v = v * v + r;
        v = __shfl_xor_sync(~0u, v, 1);
    }
    data[8192 + threadIdx.x] = v;
}

// With `lanes` 7, lanes leave the inner loop in eight different rounds.
__global__ void drop_out(unsigned *data, int rounds, int lanes) {
    unsigned v = threadIdx.x;
    ROUNDS(r, rounds) {
        ROUNDS(i, 8 - ((threadIdx.x + r) & lanes)) v = v * v + r;
        v = __shfl_xor_sync(~0u, v, 1);
    }
    data[8192 + threadIdx.x] = v;
}

// Does a store of part of a sector take a line of L1? Reads cycle through 128 KB, and stores through `bytes`.
__global__ void crowd_out(unsigned *data, int rounds, unsigned bytes) {
    unsigned at = 0;
    ROUNDS(r, rounds) {
        at = load4::at((size_t)data + (r * 32 + threadIdx.x) * 128 % 131072 + at);
        store4::at((size_t)data + (1 << 20) + (r * 32 + threadIdx.x) * 128 % bytes);
    }
    if (at) *data = at;
}

__global__ void two_in_one_out(const uint4 *a, const uint4 *b, uint4 *out) {
    unsigned i = blockIdx.x * 256 + threadIdx.x;
    out[i] = {a[i].x ^ b[i].x, a[i].y ^ b[i].y, a[i].z ^ b[i].z, a[i].w ^ b[i].w};
}

int main() {
    unsigned *data = zeros(256 << 20);
#define BEHIND(victim, victim_shared, jam, jam_shared) behind<victim, victim_shared, jam, jam_shared><<<1, 1024>>>(data, 400, 0); done(3200, #victim " behind " #jam)
#define JAMS(victim, shared) behind<victim, shared, load4, false><<<1, 128>>>(data, 400, 0); done(3200, #victim " alone"); \
    BEHIND(victim, shared, shared_load4, true); BEHIND(victim, shared, load4, false)
    JAMS(special, false); JAMS(constant, false); JAMS(shuffle, false); JAMS(meeting, false); JAMS(shared_load4, true); JAMS(load4, false);
    for (int warps : {1, 32}) {
        for (int lanes : {0, 1}) { skip<<<1, 32 * warps>>>(data, 1000, lanes); done(1000, "skip, %d warps, divergent %d", warps, lanes); }
        for (int lanes : {0, 7}) { drop_out<<<1, 32 * warps>>>(data, 500, lanes); done(500, "drop out, %d warps, divergent %d", warps, lanes); }
    }
    cudaMemset(data, 0, 1 << 20);
    for (unsigned kb : {4, 512}) { crowd_out<<<1, 32>>>(data, 1024, kb << 10); done(1024, "loads beside stores to %u KB", kb); }
    for (unsigned mb : {4, 16, 64}) { two_in_one_out<<<mb * 256, 256>>>((uint4 *)data, (uint4 *)data + (4 << 20), (uint4 *)data + (8 << 20)); done(mb, "two in and one out, MB"); }
}
