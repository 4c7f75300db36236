// Two kinds of instruction in turn, from 32 warps: what they share shows as more than the longer's time.
#include "micro.h"

struct State { unsigned v[8], w[8], a, b; unsigned long long wide[4]; unsigned shared; const unsigned *global; float sums[4][4]; };

#define STEP(name, ...) struct name { static __device__ __forceinline__ void step(State &s, int i) { __VA_ARGS__; } };
#define ON_V(text) asm volatile(text : "+r"(s.v[i % 8]) : "r"(s.a), "r"(s.b))
#define ON_W(text) asm volatile(text : "+r"(s.w[i % 8]) : "r"(s.a), "r"(s.b))
STEP(nothing, )
STEP(product, ON_V("fma.rn.f32 %0, %0, %1, %2;"))
STEP(square, ON_V("fma.rn.f32 %0, %0, %0, 0f3f800000;"))
STEP(three_registers, asm volatile("fma.rn.f32 %0, %1, %2, %0;" : "+r"(s.v[i % 8]) : "r"(s.w[i * 3 % 8]), "r"(s.w[(i * 5 + 1) % 8])))
STEP(logic, ON_W("shf.l.wrap.b32 %0, %0, %0, 3;"))
STEP(logic_v, ON_V("shf.l.wrap.b32 %0, %0, %0, 3;"))
STEP(multiply, ON_W("mad.lo.u32 %0, %0, %0, 5;"))
STEP(add_and_logic, ON_W("add.u32 %0, %0, 77; shf.l.wrap.b32 %0, %0, %0, 3;"))
STEP(add_and_multiply, ON_W("mul.lo.u32 %0, %0, %0; shf.l.wrap.b32 %0, %0, %0, 3; add.u32 %0, %0, 77; shf.l.wrap.b32 %0, %0, %0, 3;"))
STEP(wide, asm volatile("{.reg .b32 a, b; mov.b64 {a, b}, %0; mul.wide.u32 %0, a, b;}" : "+l"(s.wide[i % 4])))
STEP(doubles, asm volatile("fma.rn.f64 %0, %0, %0, %0;" : "+l"(s.wide[i % 4])))
STEP(special, ON_W("ex2.approx.ftz.f32 %0, %0;"))
STEP(compare, ON_W("{.reg .pred p; setp.gt.f32 p, %0, %1; selp.b32 %0, %2, %0, p;}"))
STEP(own_place, unsigned got; asm volatile("mov.u32 %0, %%warpid;" : "=r"(got)); s.w[i % 8] += got)
STEP(shared4, unsigned got; asm volatile("ld.volatile.shared.b32 %0, [%1];" : "=r"(got) : "r"(s.shared + i * 128)); s.v[i % 8] = __float_as_uint(__uint_as_float(s.v[i % 8]) + __uint_as_float(got)))
STEP(global4, unsigned got; asm volatile("ld.global.ca.b32 %0, [%1];" : "=r"(got) : "l"(s.global + i * 32)); s.v[i % 8] = __float_as_uint(__uint_as_float(s.v[i % 8]) + __uint_as_float(got)))
STEP(global_apart, unsigned got; asm volatile("ld.global.ca.b32 %0, [%1];" : "=r"(got) : "l"(s.global + (int)s.a * i)); s.v[i % 8] = __float_as_uint(__uint_as_float(s.v[i % 8]) + __uint_as_float(got)))
STEP(tensor, float *d = s.sums[i % 4]; asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4,%4,%4}, {%4,%4}, {%0,%1,%2,%3};" : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "r"(s.a)))
STEP(matrices, unsigned got; asm volatile("{.reg .b32 b, c, d; ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, b, c, d}, [%1];}" : "=r"(got) : "r"(s.shared / 128 * 128 + threadIdx.x % 32 * 16 + i * 128)); s.w[i % 8] ^= got)

template <class Rare, class Common, int COMMON> __global__ void __launch_bounds__(1024) mix(unsigned *data, int rounds, int drift) {
    __shared__ __align__(128) unsigned tile[2048];
    tile[threadIdx.x % 1024] = tile[1024 + threadIdx.x % 1024] = 0;
    __syncthreads();
    State s;
    REPEAT(i, 8) s.v[i] = data[threadIdx.x + i], s.w[i] = data[threadIdx.x + 8 + i];
    REPEAT(i, 4) { s.wide[i] = data[threadIdx.x + 16 + i]; REPEAT(j, 4) s.sums[i][j] = 0; }
    s.a = data[threadIdx.x + 20], s.b = data[threadIdx.x + 21];
    s.shared = __cvta_generic_to_shared(tile) + threadIdx.x % 32 * 4;
    s.global = data + threadIdx.x % 32;
    ROUNDS(r, rounds) {
        REPEAT(i, 16) { Rare::step(s, i); REPEAT(j, COMMON) Common::step(s, i * COMMON + j); }
        s.shared += drift, s.global += drift;
    }
    unsigned sum = 0;
    REPEAT(i, 8) sum += s.v[i] + s.w[i] + (s.wide[i % 4] >> 32) + s.wide[i % 4] + __float_as_uint(s.sums[i % 4][i / 4]);
    data[8192 + threadIdx.x] = sum;
}

int main() {
    unsigned *data = zeros(1 << 20);
#define MIX_OF(warps, rare, count, common) \
    mix<rare, common, count><<<1, 32 * warps>>>(data, 200, 0); done(200 * 16 * warps / 4, #rare " with " #count " " #common ", " #warps " warps")
#define MIX(rare, count, common) MIX_OF(32, rare, count, common)
    MIX(nothing, 4, product); MIX(nothing, 4, three_registers); MIX_OF(8, nothing, 4, three_registers);
    MIX(logic, 1, square); MIX(logic, 3, square); MIX(logic, 1, product); MIX(multiply, 1, square); MIX(multiply, 3, square);
    MIX(multiply, 1, logic_v); MIX(add_and_logic, 0, nothing); MIX(add_and_multiply, 0, nothing); MIX(compare, 2, square);
    MIX(wide, 2, logic_v); MIX(wide, 3, square); MIX_OF(4, wide, 3, square); MIX_OF(4, wide, 0, nothing);
    MIX(doubles, 1, square); MIX(doubles, 1, logic_v); MIX(special, 7, square); MIX(special, 12, square); MIX(own_place, 0, nothing);
    MIX(shared4, 0, nothing); MIX(shared4, 2, square); MIX(shared4, 6, square);
    MIX(global4, 0, nothing); MIX(global4, 1, square); MIX(global4, 2, square); MIX(global4, 6, square); MIX(global_apart, 0, nothing);
    MIX(tensor, 4, square); MIX(tensor, 8, square); MIX(matrices, 2, tensor); MIX_OF(8, matrices, 2, tensor);
}
