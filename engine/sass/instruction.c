#include "engine/sass/instruction.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* From the lowest bit: 4 of stall count, 1 to keep the scheduler, 3 each for the two scoreboards
 * that it holds, and 6 for those that it waits for. */
static void read_control(SassInstruction *in, uint32_t control)
{
    in->stall_cycles = (uint8_t)MAX(control & 15, 1);
    in->yields = !(control >> 4 & 1);
    in->result_board = (uint8_t)(control >> 5 & 7);
    in->operand_board = (uint8_t)(control >> 8 & 7);
    in->waits_for = (uint8_t)(control >> 11 & 63);
    if (in->result_board >= SCOREBOARDS)
        in->result_board = NO_SCOREBOARD;
    if (in->operand_board >= SCOREBOARDS)
        in->operand_board = NO_SCOREBOARD;
}

static bool has_modifier(const SassInstruction *in, const char *modifier)
{
    size_t length = strlen(modifier);
    for (const char *dot = strchr(in->opcode, '.'); dot; dot = strchr(dot + 1, '.'))
        if (strncmp(dot + 1, modifier, length) == 0 && (!dot[1 + length] || dot[1 + length] == '.'))
            return true;
    return false;
}

static bool is_opcode(const SassInstruction *in, const char *name)
{
    return strcspn(in->opcode, ".") == strlen(name) && g_str_has_prefix(in->opcode, name);
}

static uint8_t access_width(const SassInstruction *in)
{
    if (has_modifier(in, "128") || is_opcode(in, "LDSM") || is_opcode(in, "STSM"))
        return 16;
    return has_modifier(in, "64") || has_modifier(in, "F64") ? 8 : 4;
}

static void read_access(SassInstruction *in, const char *operands)
{
    in->width = access_width(in);
    in->skips_l1 = has_modifier(in, "BYPASS") || has_modifier(in, "GPU") || has_modifier(in, "SYS");
    in->retries = has_modifier(in, "CAST");
    in->merges_lanes = has_modifier(in, "POPC");
    in->adds_floats = strstr(in->opcode, ".F") != NULL;
    /* R1 is the stack pointer. */
    const char *stack = strstr(operands, "[R1]") ?: strstr(operands, "[R1+");
    in->on_stack = stack && (is_opcode(in, "LDL") || is_opcode(in, "STL"));
    if (in->on_stack)
        in->immediate = (int32_t)strtol(stack + strlen("[R1"), NULL, 16);
}

/* An mma's shape is one number, such as 16816 for 16 x 8 x 16, and a wgmma's is like 64x128x16. */
static int32_t product_size(const SassInstruction *in)
{
    const char *shape = strpbrk(in->opcode, "0123456789");
    int m, n = 8, k;
    if (!shape || (sscanf(shape, "%dx%dx%d", &m, &n, &k) != 3 &&
                   sscanf(shape, *shape == '8' ? "%1d8%d" : "%2d8%d", &m, &k) != 2))
        return 0;
    int halves = m * n * k;
    if (in->is_sparse)
        halves /= 2;
    if (has_modifier(in, "TF32"))
        return halves * 2;
    switch (in->opcode[0]) {
    case 'I': /* 8-bit integers */
    case 'Q': /* FP8 */ return halves / 2;
    case 'B': /* single bits */ return halves / 16;
    case 'D': return halves * 16;
    default: return halves;
    }
}

static void read_wait(SassInstruction *in, const char *operands)
{
    const char *board = strstr(operands, "SB"), *count = strstr(operands, "0x");
    in->awaited_board = board ? (uint8_t)(atoi(board + strlen("SB")) % SCOREBOARDS) : 0;
    in->immediate = count ? (int32_t)strtol(count, NULL, 16) : 0;
}

/* The number of a register such as "-|R12|.reuse", or -1 for any other operand. */
static int register_number(const char *operand)
{
    operand += strspn(operand, " -|~!");
    return operand[0] == 'R' && g_ascii_isdigit(operand[1]) ? atoi(operand + 1) : -1;
}

static bool is_predicate(const char *operand)
{
    return operand[strspn(operand, " !")] == 'P';
}

static void count_bank_reads(SassInstruction *in, const char *operands, OperandCache *cache)
{
    g_auto(GStrv) list = g_strsplit(operands, ",", -1);
    int count = 0, numbers[CACHED_OPERANDS];
    for (char **source = *list ? list + 1 : list; *source && count < CACHED_OPERANDS; source++) {
        if (is_predicate(*source))
            continue;
        int place = count++, number = numbers[place] = register_number(*source);
        if (number < 0)
            continue;
        int bank = number % REGISTER_BANKS, *cached = &cache->registers[place][bank];
        bool is_repeated =
            (place > 0 && numbers[0] == number) || (place > 1 && numbers[1] == number);
        in->bank_reads[bank] += !is_repeated;
        in->fresh_bank_reads[bank] += !is_repeated && *cached != number + 1;
        *cached = strstr(*source, ".reuse") ? number + 1 : 0;
    }
}

/* An address of 64 bits is a pair of registers. */
static void read_both_banks(SassInstruction *in)
{
    for (int bank = 0; bank < REGISTER_BANKS; bank++)
        in->bank_reads[bank] = in->fresh_bank_reads[bank] = 1;
}

SassInstruction sass_instruction_read(const char *text, uint32_t control, OperandCache *cache)
{
    SassInstruction in = {
        .text = text, .predicated = *text == '@', .never_runs = g_str_has_prefix(text, "@!PT ")};
    const char *opcode = in.predicated ? text + strcspn(text, " ") : text;
    opcode += strspn(opcode, " ");
    const char *operands = opcode + strcspn(opcode, " ");
    g_autofree char *name = g_strndup(opcode, operands - opcode);
    in.opcode = g_intern_string(name);

    const SassKind *kind = sass_kind_of(in.opcode);
    in.unit = in.never_runs ? UNIT_NONE : kind->unit;
    in.role = in.never_runs ? ROLE_PLAIN : kind->role;
    in.passes = (uint8_t)MAX(kind->passes, 1);
    in.is_wide = in.unit == UNIT_MULTIPLIER && in.passes > 1;
    in.is_sparse = has_modifier(&in, "SP");
    read_control(&in, control);

    if (strstr(operands, "SR_CLOCK") || strstr(operands, "SR_GLOBALTIMER"))
        in.role = ROLE_CLOCK;
    /* A branch may also carry its condition as an operand. */
    if (in.role == ROLE_BRANCH)
        in.predicated |= strchr(operands, ',') != NULL && is_opcode(&in, "BRA");
    if (in.role >= FIRST_RECORDED_ROLE)
        read_access(&in, operands);
    if (in.role == ROLE_COUNTED_WAIT || in.role == ROLE_GROUP_WAIT)
        read_wait(&in, operands);
    if (in.role == ROLE_GROUP_PRODUCT) {
        in.a_in_registers = g_pattern_match_simple(" R*, R*, gdesc*", operands);
        in.ends_group = strstr(operands, "gsb") != NULL;
    }
    if (in.role == ROLE_GROUP_PRODUCT || (in.unit == UNIT_TENSOR && !is_opcode(&in, "HFMA2")))
        in.immediate = product_size(&in);
    if (in.unit >= UNIT_FLOAT && in.unit <= UNIT_HALF)
        count_bank_reads(&in, operands, cache);
    else if (in.unit == UNIT_GLOBAL && strstr(operands, ".64"))
        read_both_banks(&in);
    return in;
}
