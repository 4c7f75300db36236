// One warp-wide access of each kind, which the compiler may neither drop nor merge.
#pragma once
#include "micro.h"

#define LOADER(name, text) \
    struct name { static __device__ unsigned at(size_t where) { unsigned v; \
        asm volatile("{.reg .b32 b, c, d; " text ";}" : "=r"(v) : "l"(where) : "memory"); return v; } };
#define STORER(name, text) \
    struct name { static __device__ unsigned at(size_t where) { asm volatile(text ";" :: "r"(0), "l"(where) : "memory"); return 0; } };

LOADER(shared_load4, "ld.volatile.shared.b32 %0, [%1]")
LOADER(shared_load8, "ld.volatile.shared.v2.b32 {%0, b}, [%1]; xor.b32 %0, %0, b")
LOADER(shared_load16, "ld.volatile.shared.v4.b32 {%0, b, c, d}, [%1]; xor.b32 %0, %0, d")
LOADER(matrix_load, "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, b, c, d}, [%1]")
LOADER(shared_add, "atom.shared.add.u32 %0, [%1], 0x1000000; and.b32 %0, %0, 3")
LOADER(shared_float_add, "atom.shared.add.f32 %0, [%1], 0f3f800000; shr.u32 %0, %0, 31")
STORER(shared_count, "red.shared.add.u32 [%1], 1")
STORER(shared_store4, "st.volatile.shared.b32 [%1], %0")
STORER(shared_store16, "st.volatile.shared.v4.b32 [%1], {%0, %0, %0, %0}")
LOADER(load4, "ld.global.ca.b32 %0, [%1]")
LOADER(load8, "ld.global.ca.v2.b32 {%0, b}, [%1]; xor.b32 %0, %0, b")
LOADER(load16, "ld.global.ca.v4.b32 {%0, b, c, d}, [%1]; lop3.b32 %0, %0, b, c, 0x96; xor.b32 %0, %0, d")
LOADER(l2_load4, "ld.global.cg.b32 %0, [%1]")
LOADER(l2_load16, "ld.global.cg.v4.b32 {%0, b, c, d}, [%1]; lop3.b32 %0, %0, b, c, 0x96; xor.b32 %0, %0, d")
STORER(store4, "st.global.b32 [%1], %0")
STORER(store16, "st.global.v4.b32 [%1], {%0, %0, %0, %0}")
