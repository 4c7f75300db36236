// Arithmetic and exchanges between lanes: one warp's dependent chain gives an instruction's
// latency, and 32 warps with four chains each give its pipe's rate.
#include "micro.h"

__constant__ unsigned table[1024];

#define WORD(name, text) \
    struct name { using T = unsigned; static __device__ void step(T &v, T a) { asm volatile(text : "+r"(v) : "r"(a)); } };
#define LONG(name, text) \
    struct name { using T = unsigned long long; static __device__ void step(T &v, T a) { asm volatile(text : "+l"(v) : "l"(a)); } };

WORD(float_fma, "fma.rn.f32 %0, %0, %1, %1;")
WORD(float_add, "add.f32 %0, %0, %1;")
WORD(imad, "mad.lo.u32 %0, %0, %0, %1;")
WORD(imad_hi, "mul.hi.u32 %0, %0, %1;")
WORD(funnel, "shf.l.wrap.b32 %0, %0, %1, %0;")
WORD(permute, "prmt.b32 %0, %0, %1, %0;")
WORD(half_fma, "fma.rn.f16x2 %0, %0, %1, %0;")
WORD(half_add, "add.f16x2 %0, %0, %1;")
WORD(brain_fma, "fma.rn.bf16x2 %0, %0, %1, %0;")
WORD(dot4, "dp4a.u32.u32 %0, %0, %1, %0;")
WORD(exponential, "ex2.approx.ftz.f32 %0, %0;")
WORD(population, "popc.b32 %0, %0;")
WORD(to_integer, "cvt.rzi.s32.f32 %0, %0;")
WORD(to_float, "cvt.rn.f32.s32 %0, %0;")
WORD(pack_halves, "cvt.rn.f16x2.f32 %0, %0, %1;")
WORD(widen_and_narrow, "{.reg .f64 d; cvt.f64.f32 d, %0; add.f64 d, d, 0d3fb999999999999a; cvt.rn.f32.f64 %0, d;}")
WORD(shuffle, "shfl.sync.bfly.b32 %0, %0, %1, 31, -1;")
WORD(warp_vote, "{.reg .pred p; setp.gt.u32 p, %0, %1; vote.sync.ballot.b32 %0, p, -1;}")
WORD(redux, "{add.u32 %0, %0, %1; redux.sync.add.u32 %0, %0, -1;}")
WORD(match, "{xor.b32 %0, %0, %1; match.any.sync.b32 %0, %0, -1;}")
LONG(double_fma, "fma.rn.f64 %0, %0, %1, %1;")
LONG(imad_wide, "{.reg .b32 a, b; mov.b64 {a, b}, %0; mul.wide.u32 %0, a, b;}")
struct constant_same { using T = unsigned; static __device__ void step(T &v, T) { v = *(unsigned *)((char *)table + v); } };
struct constant_eight { using T = unsigned; static __device__ void step(T &v, T a) { v = *(unsigned *)((char *)table + (v | a % 8 * 4)); } };

template <class Op, int CHAINS> __global__ void chains(typename Op::T *data, int rounds) {
    typename Op::T v[CHAINS], other = data[threadIdx.x] + threadIdx.x, sum = 0;
    REPEAT(c, CHAINS) v[c] = data[threadIdx.x + 1024 * (c + 1)];
    ROUNDS(r, rounds) REPEAT(i, 64 / CHAINS) REPEAT(c, CHAINS) Op::step(v[c], other);
    REPEAT(c, CHAINS) sum += v[c];
    data[threadIdx.x + 8192] = sum;
}

template <class Op> void measure(const char *name, void *data) {
    chains<Op, 1><<<1, 32>>>((typename Op::T *)data, 200); done(200 * 64, "%s latency", name);
    chains<Op, 4><<<1, 1024>>>((typename Op::T *)data, 100); done(100 * 64 * 8, "%s rate, for one scheduler", name);
}

__global__ void barriers(int rounds) { ROUNDS(r, rounds) REPEAT(i, 16) __syncthreads(); }

__global__ void branches(unsigned *data, int rounds) {
    unsigned v = threadIdx.x;
    ROUNDS(r, rounds) v = v * v + 1;
    data[threadIdx.x] = v;
}

// The inner loops cannot be predicated, so odd and even lanes really part.
__global__ void diverge(unsigned *data, int rounds, int once, int lanes) {
    unsigned v = threadIdx.x;
    ROUNDS(r, rounds) {
        if ((threadIdx.x & lanes) + r & 1) ROUNDS(i, once) v = v * v + 1;
        else ROUNDS(i, once) v = v * v * v;
    }
    data[threadIdx.x] = v;
}

int main() {
    unsigned *data = zeros(1 << 20);
#define MEASURE(name) measure<name>(#name, data)
    MEASURE(float_fma); MEASURE(float_add); MEASURE(imad); MEASURE(imad_hi); MEASURE(imad_wide); MEASURE(funnel); MEASURE(permute);
    MEASURE(half_fma); MEASURE(half_add); MEASURE(brain_fma); MEASURE(dot4); MEASURE(double_fma); MEASURE(exponential);
    MEASURE(population); MEASURE(to_integer); MEASURE(to_float); MEASURE(pack_halves); MEASURE(widen_and_narrow);
    MEASURE(shuffle); MEASURE(warp_vote); MEASURE(redux); MEASURE(match);
    cudaMemset(data, 0, 1 << 20);
    MEASURE(constant_same); MEASURE(constant_eight);
    for (int warps : {1, 4, 8, 16, 32}) { barriers<<<1, 32 * warps>>>(200); done(200 * 16, "barrier of %d warps", warps); }
    barriers<<<SMS * 8, 256>>>(100); done(100 * 16 * 8, "barrier of 8 warps, with 8 blocks");
    for (int warps : {1, 32}) {
        branches<<<1, 32 * warps>>>(data, 10000); done(10000, "shortest loop, %d warps", warps);
        for (int lanes : {0, 1}) { diverge<<<1, 32 * warps>>>(data, 2000, 1, lanes); done(2000, "if and else, %d warps, divergent %d", warps, lanes); }
    }
}
