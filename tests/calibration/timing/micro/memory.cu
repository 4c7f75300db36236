// L2 and DRAM, starting cold: latency, capacity, bandwidth by size and by shape, and atomics.
#include "access.h"

template <class Op> __global__ void chase(unsigned *data, unsigned bytes, unsigned stride, int steps) {
    unsigned at = 0;
    ROUNDS(i, steps) at = (at + stride + Op::at((size_t)data + at)) % bytes;
    if (at == 1) *data = at;
}

// The grid walks `count` places `stride` bytes apart, `passes` times, with LOADS in flight per thread.
template <class Op, int LOADS, bool SCATTERED = false> __global__ void sweep(unsigned *data, unsigned count, unsigned stride, int passes) {
    unsigned sum = 0, threads = gridDim.x * blockDim.x;
    ROUNDS(pass, passes) {
        unsigned first = (blockIdx.x + pass * 37) % gridDim.x * blockDim.x + threadIdx.x;
#pragma unroll 1
        for (unsigned i = first; i < count; i += LOADS * threads) {
            unsigned got = 0;
            REPEAT(j, LOADS) {
                unsigned place = SCATTERED ? scramble(i + j * threads + pass * count) : i + j * threads;
                got ^= Op::at((size_t)data + (place & (count - 1)) * stride);
            }
            sum += got;
            i += got;
        }
    }
    if (sum) *data = sum;
}

__global__ void copy(const uint4 *from, uint4 *to) { to[blockIdx.x * 256 + threadIdx.x] = from[blockIdx.x * 256 + threadIdx.x]; }

// Each warp adds to `distinct` neighbouring words in one of `lines` lines, or each lane to a line of its own choice.
template <class T, bool RETURNS> __global__ void add(T *data, int rounds, unsigned lines, unsigned distinct, bool scattered) {
    unsigned thread = blockIdx.x * blockDim.x + threadIdx.x, sum = 0;
    ROUNDS(r, rounds) {
        unsigned choice = scramble((scattered ? thread : thread / 32) * 1024 + r + sum);
        T old = atomicAdd(&data[choice % lines * 32 + (scattered ? choice >> 20 : threadIdx.x) % distinct], T(1));
        if (RETURNS) sum = old == T(-1);
    }
}

int main() {
    const unsigned MB = 1 << 20, WAVE = 1024;
    unsigned *data = zeros(512 * MB);
    for (unsigned kb : {64, 192, 224, 256, 320, 1024}) { chase<load4><<<1, 1>>>(data, kb << 10, 128, 32768); done(32768, "chase through %u KB", kb); }
    for (unsigned stride : {32, 64, 128, 4224, 65664}) { chase<load4><<<1, 1>>>(data, 512 * MB, stride, 4000); done(4000, "chase through DRAM, stride %u", stride); }
    for (unsigned mb : {4, 8, 16, 32, 64, 256}) {
        sweep<load16, 1><<<mb * MB / 4096, 256>>>(data, mb * MB / 16, 16, 1); done(mb, "read MB");
        sweep<store16, 1><<<mb * MB / 4096, 256>>>(data, mb * MB / 16, 16, 1); done(mb, "write MB");
        copy<<<mb * MB / 4096, 256>>>((uint4 *)data, (uint4 *)data + 16 * MB); done(mb, "copy MB");
    }
    for (unsigned mb : {4, 16, 32, 64}) { sweep<l2_load16, 1><<<WAVE, 256>>>(data, mb * MB / 16, 16, 16); done(16 * mb, "read %u MB again, MB", mb); }
    sweep<store16, 1><<<WAVE, 256>>>(data, 4 * MB / 16, 16, 32); done(128, "write 4 MB again, MB");
    for (int warps : {1, 4, 16, 32}) { sweep<load4, 1><<<SMS, 32 * warps>>>(data, 4 * MB, 4, 1); done(16, "read with %d lines in flight per SM, MB", warps); }
    for (int warps : {16, 24, 32}) { sweep<load16, 1><<<SMS, 32 * warps>>>(data, 8 * MB, 16, 1); done(128, "read with %d lines in flight per SM, MB", 4 * warps); }
    sweep<load16, 2><<<128, 1024>>>(data, 8 * MB, 16, 1); done(128, "read with 256 lines in flight per SM, MB");
    for (int blocks : {1, 16}) {
        sweep<load16, 8><<<blocks, 1024>>>(data, blocks * MB / 4, 16, 1); done(4 * blocks, "read by %d SMs, MB", blocks);
        sweep<load4, 8><<<blocks, 1024>>>(data, blocks * MB / 16, 128, 1); done(blocks * MB / 16, "read by %d SMs, lone sectors", blocks);
        sweep<store16, 1><<<blocks, 1024>>>(data, blocks * MB / 16, 16, 1); done(blocks, "write by %d SMs, MB", blocks);
    }
    for (unsigned stride : {32, 64, 128, 256}) {
        sweep<load4, 2><<<WAVE, 256>>>(data, 2 * MB, stride, 1); done(2 * MB, "read words %u bytes apart", stride);
        sweep<store4, 2><<<WAVE, 256>>>(data, 2 * MB, stride, 1); done(2 * MB, "write words %u bytes apart", stride);
    }
    for (unsigned mb : {8, 16, 32, 64, 256}) {
        int passes = mb < 128 ? 128 / mb : 1;
        sweep<l2_load4, 1, true><<<WAVE, 256>>>(data, mb * MB / 32, 32, passes); done(passes * mb * MB / 32, "read scattered words of %u MB", mb);
        sweep<store4, 1, true><<<WAVE, 256>>>(data, mb * MB / 32, 32, passes); done(passes * mb * MB / 32, "write scattered words of %u MB", mb);
    }
    for (unsigned stride : {4, 32, 128}) { sweep<store4, 1><<<WAVE, 256>>>(data, 8 * MB / stride < MB / 4 ? MB / 4 : 8 * MB / stride, stride, 8); done(8, "write words %u bytes apart in L2, passes", stride); }
    add<unsigned, true><<<1, 1>>>(data, 1000, 1, 1, false); done(1000, "atomic latency");
    for (unsigned lines : {1, 2, 16, 256, 32768}) {
        for (unsigned distinct : {1, 32}) { add<unsigned, false><<<SMS, 256>>>(data, 8, lines, distinct, false); done(SMS * 64, "warps add to %u words of %u lines", distinct, lines); }
        add<unsigned, false><<<SMS, 256>>>(data, 8, lines, 32, true); done(SMS * 64, "warps add all over %u lines", lines);
    }
    for (unsigned distinct : {1, 32}) { add<float, false><<<SMS, 256>>>((float *)data, 8, 1, distinct, false); done(SMS * 64, "warps add floats to %u words", distinct); }
    add<unsigned, true><<<SMS, 256>>>(data, 8, 1, 1, false); done(SMS * 64, "warps add to one word and wait");
    add<unsigned, false><<<WAVE, 256>>>(data, 32, 32768, 32, true); done(WAVE * 256, "many warps add all over 32768 lines");
    add<unsigned, false><<<WAVE, 256>>>(data, 64, 32768, 32, false); done(WAVE * 512, "many warps add to 32 words of 32768 lines");
}
