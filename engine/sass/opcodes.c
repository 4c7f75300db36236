#include "engine/sass/opcodes.h"

#include <glib.h>

// clang-format off
static const SassKind kinds[] = {
    {"FFMA*",         .unit = UNIT_FLOAT},
    {"FADD*",         .unit = UNIT_FLOAT},
    {"FMUL*",         .unit = UNIT_FLOAT},
    {"IMAD.WIDE*",    .unit = UNIT_MULTIPLIER, .passes = 2},
    {"IMAD.HI*",      .unit = UNIT_MULTIPLIER, .passes = 2},
    {"IMAD*",         .unit = UNIT_MULTIPLIER},
    {"IDP*",          .unit = UNIT_MULTIPLIER},
    {"VIADD",         .unit = UNIT_MULTIPLIER},
    {"HFMA2.MMA*",    .unit = UNIT_TENSOR},
    {"HADD2*",        .unit = UNIT_HALF},
    {"HMUL2*",        .unit = UNIT_HALF},
    {"HFMA2*",        .unit = UNIT_HALF},
    {"DFMA*",         .unit = UNIT_DOUBLE},
    {"DADD*",         .unit = UNIT_DOUBLE},
    {"DMUL*",         .unit = UNIT_DOUBLE},
    {"DSETP*",        .unit = UNIT_DOUBLE},
    {"?GMMA*",        .unit = UNIT_SHARED,  .role = ROLE_GROUP_PRODUCT},
    {"?MMA*",         .unit = UNIT_TENSOR},
    {"F2FP*",         .unit = UNIT_LOGIC},
    {"I2FP*",         .unit = UNIT_LOGIC},
    {"F2IP*",         .unit = UNIT_LOGIC},
    {"MUFU*",         .unit = UNIT_SPECIAL},
    {"F2F*",          .unit = UNIT_SPECIAL},
    {"F2I*",          .unit = UNIT_SPECIAL},
    {"I2F*",          .unit = UNIT_SPECIAL},
    {"FRND*",         .unit = UNIT_SPECIAL},
    {"FCHK*",         .unit = UNIT_SPECIAL},
    {"POPC*",         .unit = UNIT_SPECIAL},
    {"FLO*",          .unit = UNIT_SPECIAL},
    {"BREV*",         .unit = UNIT_SPECIAL},

    {"LDGDEPBAR*",    .unit = UNIT_GLOBAL,  .role = ROLE_COPY_COMMIT},
    {"LDGSTS*",       .unit = UNIT_GLOBAL,  .role = ROLE_ASYNC_COPY},
    {"LDC*",          .unit = UNIT_INDEXED, .role = ROLE_CONSTANT},
    {"LDS*",          .unit = UNIT_SHARED,  .role = ROLE_LOAD},
    {"LD*",           .unit = UNIT_GLOBAL,  .role = ROLE_LOAD},
    {"STS*",          .unit = UNIT_SHARED,  .role = ROLE_STORE},
    {"ST*",           .unit = UNIT_GLOBAL,  .role = ROLE_STORE},
    {"ATOMS*",        .unit = UNIT_SHARED,  .role = ROLE_ATOMIC},
    {"REDUX*",        .unit = UNIT_INDEXED},
    {"ATOM*",         .unit = UNIT_GLOBAL,  .role = ROLE_ATOMIC},
    {"RED*",          .unit = UNIT_GLOBAL,  .role = ROLE_ATOMIC},
    {"SHFL*",         .unit = UNIT_SHARED,  .role = ROLE_SHUFFLE},
    {"MOVM*",         .unit = UNIT_SHARED,  .role = ROLE_SHUFFLE},
    {"MATCH*",        .unit = UNIT_INDEXED, .passes = 32},
    {"S2R*",          .unit = UNIT_INDEXED},
    {"S2UR*",         .unit = UNIT_INDEXED},
    {"B2R*",          .unit = UNIT_INDEXED},

    {"BAR*",          .unit = UNIT_INDEXED, .role = ROLE_BARRIER},
    {"SYNCS.ARRIVE*", .unit = UNIT_SHARED,  .role = ROLE_MBARRIER_ARRIVE},
    {"ARRIVES*",      .unit = UNIT_SHARED,  .role = ROLE_MBARRIER_ARRIVE},
    {"SYNCS.PHASE*",  .unit = UNIT_SHARED,  .role = ROLE_MBARRIER_WAIT},
    {"SYNCS*",        .unit = UNIT_SHARED},
    {"UTMALDG*",      .unit = UNIT_SHARED,  .role = ROLE_BULK_COPY},
    {"UTMASTG*",      .unit = UNIT_SHARED,  .role = ROLE_BULK_COPY},
    {"UTMAREDG*",     .unit = UNIT_SHARED,  .role = ROLE_BULK_COPY},
    {"UBLKCP*",       .unit = UNIT_SHARED,  .role = ROLE_BULK_COPY},
    {"UBLKRED*",      .unit = UNIT_SHARED,  .role = ROLE_BULK_COPY},
    {"UTMACMDFLUSH*", .unit = UNIT_SHARED,  .role = ROLE_BULK_COMMIT},
    {"WARPGROUP.DEP*",                      .role = ROLE_GROUP_WAIT},
    {"DEPBAR*",                             .role = ROLE_COUNTED_WAIT},
    {"MEMBAR*.CTA",   .unit = UNIT_SHARED},
    {"MEMBAR*",       .unit = UNIT_GLOBAL,  .role = ROLE_FENCE},
    {"FENCE*",        .unit = UNIT_SHARED},
    {"NANOSLEEP*",                          .role = ROLE_SLEEP},

    {"BRA*",                                .role = ROLE_BRANCH},
    {"BRX*",                                .role = ROLE_BRANCH},
    {"JM?*",                                .role = ROLE_BRANCH},
    {"CALL*",                               .role = ROLE_CALL},
    {"RET*",                                .role = ROLE_RETURN},
    {"EXIT*",                               .role = ROLE_EXIT},
    {"BSYNC*",                              .role = ROLE_RECONVERGE},
    {"BSSY*",         .unit = UNIT_NONE},
    {"BREAK*",        .unit = UNIT_NONE},
    {"WARP*",         .unit = UNIT_NONE},
    {"YIELD*",        .unit = UNIT_NONE},
    {"NOP*",          .unit = UNIT_NONE},
    {"U*",            .unit = UNIT_UNIFORM},
    {"R2UR*",         .unit = UNIT_UNIFORM},
    {"VOTEU*",        .unit = UNIT_UNIFORM},
    {"*",             .unit = UNIT_LOGIC},
};
// clang-format on

const SassKind *sass_kind_of(const char *opcode)
{
    const SassKind *kind = kinds;
    while (!g_pattern_match_simple(kind->pattern, opcode))
        kind++;
    return kind;
}
