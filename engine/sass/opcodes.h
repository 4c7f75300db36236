/* The machine instructions of NVIDIA's GPUs since Volta, as far as time depends on them: the unit
 * that each occupies and the part that it plays. What they compute is of no concern here. */
#pragma once

typedef enum {
    UNIT_NONE,       /* needs only its turn to issue */
    UNIT_FLOAT,      /* either half of the FMA pipe */
    UNIT_MULTIPLIER, /* the half that also multiplies integers */
    UNIT_LOGIC,      /* the ALU: integer sums, logic, comparisons and moves */
    UNIT_HALF,
    UNIT_DOUBLE,
    UNIT_UNIFORM,
    UNIT_TENSOR,
    UNIT_SPECIAL, /* transcendentals, most conversions and bit counts */
    UNIT_INDEXED, /* one for the SM: constants, special registers and barriers */
    UNIT_SHARED,  /* the queue to shared memory, which shuffles take too */
    UNIT_GLOBAL,  /* the queue to L1 */
    UNIT_COUNT,
} Unit;

typedef enum {
    ROLE_PLAIN,
    ROLE_BRANCH,
    ROLE_CALL,
    ROLE_RETURN,
    ROLE_EXIT,
    ROLE_RECONVERGE,
    ROLE_SHUFFLE,
    ROLE_FENCE,
    ROLE_CLOCK,
    ROLE_COPY_COMMIT,  /* ends a group of cp.async */
    ROLE_BULK_COMMIT,  /* ends a group of bulk stores */
    ROLE_COUNTED_WAIT, /* until a scoreboard has at most `immediate` left */
    ROLE_GROUP_PRODUCT,
    ROLE_GROUP_WAIT,
    /* From here on, the time depends on addresses or counts that only execution knows. */
    ROLE_LOAD,
    ROLE_STORE,
    ROLE_ATOMIC,
    ROLE_ASYNC_COPY,
    ROLE_CONSTANT,
    /* These keep their order in the program, whatever else the compiler moves. */
    ROLE_BARRIER,
    ROLE_MBARRIER_ARRIVE,
    ROLE_MBARRIER_WAIT,
    ROLE_BULK_COPY,
    ROLE_SLEEP,
    ROLE_MATCH,
    ROLE_COUNT,
    FIRST_RECORDED_ROLE = ROLE_LOAD,
    FIRST_ORDERED_ROLE = ROLE_BARRIER,
} Role;

typedef struct {
    const char *pattern; /* an opcode with its modifiers, where * stands for anything */
    Unit unit;
    Role role;
    int passes; /* through its unit, where that is more than one */
} SassKind;

/* The first row that matches. An opcode that is not listed counts as simple logic. */
const SassKind *sass_kind_of(const char *opcode);
