// What one kind of traffic does to another: in L1's pipeline, in its banks, and on the way to L2.
#include "access.h"

// Warp 0 follows a chain of hits, while the other warps keep missing, or storing.
template <class Other> __global__ void hits_beside(unsigned *data, int rounds) {
    unsigned at = 0;
    if (threadIdx.x < 32) ROUNDS(r, rounds) REPEAT(i, 8) at = load4::at((size_t)data + at);
    else ROUNDS(r, rounds) at = Other::at((size_t)data + at + 4096 + (r % 64 * 256 + threadIdx.x) * 4);
    if (at) *data = at;
}

// Each round has HITS accesses that stay in the SM, and one of 512 bytes that goes to L2.
enum Outing { NONE, LOAD, STORE, COPY, BULK };
template <class Hit, bool SHARED, int HITS, Outing OUTING> __global__ void outings(unsigned *data, int rounds, int drift) {
    __shared__ __align__(128) unsigned tile[8192];
    __shared__ unsigned long long arrived[32];
    ROUNDS(i, 8) tile[threadIdx.x + i * 1024] = 0;
    unsigned base = __cvta_generic_to_shared(tile), barrier = __cvta_generic_to_shared(&arrived[threadIdx.x / 32]), sum = 0;
    if (threadIdx.x % 32 == 0) asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async.shared::cta;" :: "r"(barrier));
    __syncthreads();
    size_t near = (SHARED ? base : (size_t)data) + threadIdx.x % 32 * 4;
    unsigned to = base + 16384 + threadIdx.x * 16;
    ROUNDS(r, rounds) {
        size_t far = (size_t)data + (1 << 20) + (r % 32 * 1024 + threadIdx.x) * 16;
        unsigned got = OUTING == LOAD ? l2_load16::at(far) : OUTING == STORE ? store16::at(far) : 0;
        if (OUTING == COPY) asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" :: "r"(to), "l"(far));
        if (OUTING == BULK && threadIdx.x % 32 == 0)
            asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%2], 512; cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 512, [%2];"
                         :: "r"(to), "l"(far), "r"(barrier) : "memory");
        REPEAT(i, HITS) sum ^= Hit::at(near + i * 128);
        if (OUTING == COPY) asm volatile("cp.async.wait_all;" ::: "memory");
        if (OUTING == BULK) asm volatile("{.reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra again;}" :: "r"(barrier), "r"(r & 1) : "memory");
        sum ^= got, near += drift;
    }
    data[(4 << 20) + threadIdx.x] = sum;
}

// `together` neighbouring blocks read the same 512 KB, again and again.
__global__ void read_together(unsigned *data, int together, int rounds) {
    size_t own = (size_t)data + blockIdx.x / together % 32 * (512 << 10) + threadIdx.x * 16;
    unsigned sum = 0;
    ROUNDS(r, rounds) REPEAT(i, 4) sum ^= l2_load16::at(own + (r % 8 * 4 + i) * 16384);
    if (sum) *data = sum;
}

__global__ void bulk_together(const char *data, int together, int rounds) {
    __shared__ __align__(128) char tile[4][8192];
    __shared__ unsigned long long arrived[4];
    if (threadIdx.x % 32) return;
    unsigned warp = threadIdx.x / 32, to = __cvta_generic_to_shared(tile[warp]), barrier = __cvta_generic_to_shared(&arrived[warp]);
    asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async.shared::cta;" :: "r"(barrier));
    ROUNDS(r, rounds) {
        const char *from = data + blockIdx.x / together * (128 << 10) + (r % 4 * 4 + warp) * 8192;
        asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%2], 8192; cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 8192, [%2];"
                     :: "r"(to), "l"(from), "r"(barrier) : "memory");
        asm volatile("{.reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra again;}" :: "r"(barrier), "r"(r & 1) : "memory");
    }
}

// Each block writes its own 64 KB again and again, and may read back what it has just written, or other lines.
template <class Load> __global__ void write_and_read(unsigned *data, int rounds, int distance) {
    size_t own = (size_t)data + blockIdx.x * (128 << 10) + threadIdx.x * 4;
    unsigned at = 0;
    ROUNDS(r, rounds) {
        size_t where = own + r * blockDim.x * 4 % 65536 + at;
        store4::at(where);
        at = Load::at(where + distance);
    }
}
struct no_load { static __device__ unsigned at(size_t) { return 0; } };

template <int WORDS> __global__ void local_update(unsigned *data, int rounds, int drift) {
    unsigned mine[WORDS], at = 0;
    ROUNDS(i, WORDS) mine[i] = i;
    ROUNDS(r, rounds) { REPEAT(i, 8) mine[at + 2 * i] += r; at = (at + drift) % WORDS; }
    data[threadIdx.x] = mine[at];
}

// Code that issues as fast as it can arrive, in pieces that are run or jumped over.
template <int PIECES, int LENGTH> __global__ void cold_code(float *data, float v, int every, int rounds) {
    float w[4] = {v, v + 1, v + 2, v + 3};
    ROUNDS(r, rounds) REPEAT(piece, PIECES)
        if (piece % 2 == 0 || every) REPEAT(i, LENGTH) asm volatile("fma.rn.f32 %0, %0, %0, %0;" : "+f"(w[i % 4]));
    if (w[0] + w[1] + w[2] + w[3] == 7) *data = v;
}

__constant__ unsigned table[8192];
__global__ void cold_constants(unsigned *data, int steps, int stride) {
    unsigned at = threadIdx.x / 32;
    ROUNDS(i, steps) at = (at + stride + table[at]) % 8192;
    if (at == 1) *data = at;
}

int main() {
    unsigned *data = zeros(64 << 20);
    hits_beside<no_load><<<1, 32>>>(data, 500); done(4000, "hits alone");
    for (int warps : {2, 8}) { hits_beside<l2_load4><<<1, 32 * warps>>>(data, 500); done(4000, "hits beside %d warps that miss", warps - 1); }
#define OUTINGS(hit, shared, hits, outing) outings<hit, shared, hits, outing><<<1, 1024>>>(data, 200, 0); done(200 * 32, #hits " " #hit " and " #outing)
    OUTINGS(shared_load4, true, 32, NONE); OUTINGS(shared_load4, true, 32, LOAD); OUTINGS(shared_load4, true, 32, STORE);
    OUTINGS(shared_load4, true, 32, COPY); OUTINGS(shared_load4, true, 32, BULK);
    OUTINGS(load4, false, 32, NONE); OUTINGS(load4, false, 32, LOAD); OUTINGS(load4, false, 32, STORE); OUTINGS(load4, false, 8, LOAD); OUTINGS(load4, false, 8, STORE);
    for (int together : {1, 2, 8, 132}) { read_together<<<SMS, 1024>>>(data, together, 64); done(64 * 2048, "sectors read by %d together", together); }
    for (int together : {1, 2, 8, 132}) { bulk_together<<<SMS, 128>>>((char *)data, together, 128); done(128 * 1024, "sectors copied by %d together", together); }
    for (int blocks : {33, 66, 100, 132}) { write_and_read<no_load><<<blocks, 1024>>>(data, 256, 0); done(256 * 128, "sectors written by each of %d SMs", blocks); }
    for (int threads : {32, 1024}) {
        int blocks = threads == 32 ? 1 : SMS;
        write_and_read<load4><<<blocks, threads>>>(data, 2048, 0); done(2048, "read what was just written, %d threads", threads);
        write_and_read<l2_load4><<<blocks, threads>>>(data, 2048, 65536); done(2048, "write, and read other lines from L2, %d threads", threads);
    }
    local_update<64><<<1, 32>>>(data, 500, 16); done(4000, "local updates, one warp");
    for (int blocks : {1, 100}) { local_update<64><<<blocks, 256>>>(data, 500, 16); done(32000, "local updates, 8 warps on %d SMs", blocks); }
#define COLD(blocks, pieces, length, every, rounds) cold_code<pieces, length><<<blocks, 32>>>((float *)data, 0, every, rounds); \
    done(pieces * length * rounds, #pieces " pieces of " #length ", all run " #every ", " #rounds " rounds, " #blocks " SMs")
    COLD(132, 1, 32, 1, 1); COLD(132, 1, 128, 1, 1); COLD(132, 1, 512, 1, 1); COLD(1, 1, 512, 1, 1); COLD(132, 1, 2048, 1, 1); COLD(132, 1, 4096, 1, 1);
    COLD(132, 1, 8192, 1, 1); COLD(132, 1, 2048, 1, 21); COLD(132, 1, 4096, 1, 21); COLD(132, 1, 8192, 1, 21); COLD(132, 16, 128, 0, 1); COLD(132, 32, 32, 0, 1);
    for (int stride : {0, 16, 256}) { cold_constants<<<SMS, 32>>>(data, 32, stride); done(32, "cold constants %d words apart", stride); }
    cold_constants<<<SMS, 32>>>(data, 5120, 16); done(5120, "constants all over 32 KB");
}
