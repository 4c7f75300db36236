// Who makes room for whom: warps that outlive their block's others, and warps that fight over a word.
#include "micro.h"

// Of each block only `staying` warps go on, to wait for a chain of loads from L2.
template <int REGISTERS> __global__ void __maxnreg__(REGISTERS) stragglers(unsigned *data, int staying, bool rotates) {
    int warps = blockDim.x / 32, warp = threadIdx.x / 32;
    if ((warp + (rotates ? scramble(blockIdx.x) % warps : 0)) % warps >= staying) return;
    unsigned held[REGISTERS - 24], *own = data + blockIdx.x % 4096 * 32, at = 0;
    REPEAT(i, REGISTERS - 24) held[i] = __ldcg(own + i);
    ROUNDS(r, 64) at = __ldcg(own + at);
    __syncwarp();
    REPEAT(i, REGISTERS - 24) at = (at ^ held[i]) * held[i];
    if (at) *own = at;
}

template <class T> __global__ void shared_sums(T *out, int rounds, int words, int lanes) {
    __shared__ T sums[1024];
    sums[threadIdx.x] = 0;
    __syncthreads();
    if (threadIdx.x % 32 < lanes) ROUNDS(r, rounds) atomicAdd(&sums[threadIdx.x % words], T(1));
    __syncthreads();
    if (threadIdx.x == 0) out[blockIdx.x] = sums[0];
}

// Each thread walks a row of its own.
__global__ void walk_rows(const unsigned *from, unsigned *to, int pitch, int length, bool reads, bool writes) {
    size_t row = size_t(blockIdx.x * blockDim.x + threadIdx.x) * pitch;
    unsigned sum = 0;
    for (int i = 0; i < length; i++) {
        if (reads) sum += from[row + i];
        if (writes) to[row + i] = sum;
    }
    if (sum == 7) *to = sum;
}

int main() {
    unsigned *data = zeros(160 << 20), *other = zeros(160 << 20);
    const int blocks = SMS * 64;
    for (int threads : {128, 256, 1024})
        for (int staying : {1, 2, 4}) { stragglers<32><<<blocks, threads>>>(data, staying, false); done(64, "%d stragglers of %d threads", staying, threads); }
    stragglers<32><<<blocks, 1024>>>(data, 1, true); done(64, "1 straggler in any place");
    stragglers<32><<<blocks, 96>>>(data, 1, false); done(64, "1 straggler of 96 threads");
    stragglers<32><<<blocks, 256, 40 << 10>>>(data, 1, false); done(64, "1 straggler with shared memory");
    for (int threads : {128, 256, 512}) { stragglers<128><<<blocks, threads>>>(data, 1, false); done(64, "1 straggler of %d threads with many registers", threads); }

    for (int threads : {32, 64, 128, 256, 1024}) { shared_sums<<<SMS, threads>>>((float *)data, 8, 1, 32); done(8 * threads, "%d threads sum in one shared word", threads); }
    for (int threads : {256, 1024}) { shared_sums<<<SMS, threads>>>((float *)data, 64, 1, 1); done(2 * threads, "%d warps sum in one shared word", threads / 32); }
    for (int words : {8, 32, 256}) { shared_sums<<<SMS, 1024>>>((float *)data, 32, words, 32); done(32 * 1024, "1024 threads sum in %d shared words", words); }
    shared_sums<<<SMS * 8, 256>>>((float *)data, 8, 1, 32); done(8 * 2048, "8 blocks sum in a shared word each");
    shared_sums<<<SMS, 256>>>((double *)data, 8, 1, 32); done(8 * 256, "256 threads sum in one shared double");

    for (int use : {1, 2, 3}) {
        for (int pitch : {8192, 8224, 1024}) { walk_rows<<<16, 256>>>(data, other, pitch, 256, use & 1, use & 2); done(256, "few rows %d words apart, use %d", pitch, use); }
        for (int pitch : {32, 128, 136}) { walk_rows<<<1024, 256>>>(data, other, pitch, 32, use & 1, use & 2); done(32, "many rows %d words apart, use %d", pitch, use); }
    }
}
