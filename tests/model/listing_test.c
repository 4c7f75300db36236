/* Reading nvdisasm's listing. The encodings here hold only their control bits. */
#include "engine/sass/sass.h"
#include "tests/support/test.h"

#include <inttypes.h>

typedef struct {
    const char *text; /* a label if it ends with a colon */
    int ptx_line;     /* 0 for the same as before */
    uint32_t control;
} Row;

#define CONTROL(stall, keeps, result, operands, waits) \
    ((stall) | (keeps) << 4 | (result) << 5 | (operands) << 8 | (waits) << 11)
#define PLAIN CONTROL(1, 1, NO_SCOREBOARD, NO_SCOREBOARD, 0)

static char *condense_rows(const Row *rows, size_t count)
{
    g_autoptr(GString) listing = g_string_new("\t.target\tsm_90\n\n");
    for (const Row *row = rows; row < rows + count; row++) {
        if (row->ptx_line)
            g_string_append_printf(listing, "\t//## File \".nv_debug_ptx_txt\", line %d\n",
                                   row->ptx_line);
        if (g_str_has_suffix(row->text, ":"))
            g_string_append_printf(listing, "%s\n", row->text);
        else
            g_string_append_printf(listing,
                                   "        /*00a0*/   %s ;   /* 0x0000000000007919 */\n"
                                   "                  /* 0x%016" PRIx64 " */\n",
                                   row->text, (uint64_t)(row->control ?: PLAIN) << 41);
    }
    return sass_condense(listing->str);
}

static SassKernel *read_rows(const Row *rows, size_t count, const char *symbol)
{
    g_autofree char *condensed = condense_rows(rows, count);
    return sass_read(condensed, symbol);
}

#define READ(symbol, ...)                                                                    \
    const Row rows[] = {                                                                     \
        {.text = ".text.first:"}, __VA_ARGS__, {.text = ".text.second:"}, {.text = "EXIT"}}; \
    g_autoptr(SassKernel) kernel = read_rows(rows, G_N_ELEMENTS(rows), symbol)

TEST(reads_control_bits_and_lines)
{
    READ("first", {"LDG.E.128 R4, desc[UR4][R2.64]", 31, CONTROL(2, 1, 3, 0, 0)},
         {"@!P0 FADD R0, R4, R5", 0, CONTROL(13, 0, NO_SCOREBOARD, NO_SCOREBOARD, 1 << 3)});
    assert_int_equal(kernel->code->len, 2);
    const SassInstruction *load = sass_at(kernel, 0), *sum = sass_at(kernel, 1);
    assert_string_equal(load->text, "LDG.E.128 R4, desc[UR4][R2.64]");
    assert_true(load->role == ROLE_LOAD && load->unit == UNIT_GLOBAL && load->width == 16);
    assert_true(load->stall_cycles == 2 && load->result_board == 3 && load->operand_board == 0);
    assert_true(sum->predicated && sum->yields && !load->yields);
    assert_true(sum->stall_cycles == 13 && sum->waits_for == 1 << 3 && sum->ptx_line == 31);
}

TEST(finds_each_kernel_and_no_other)
{
    READ("second", {.text = "NOP"}, {.text = "NOP"});
    assert_int_equal(kernel->code->len, 1);
    assert_null(read_rows(rows, G_N_ELEMENTS(rows), "sec"));
}

TEST(resolves_branches_and_calls)
{
    READ("first", {.text = ".L_x_0:"}, {.text = "@P0 BRA `(.L_x_0)"},
         {.text = "CALL.REL.NOINC `($__internal_0_$__cuda_sm20_div_u64)"},
         {.text = "BRX R2 -0x30 (*\"BRANCH_TARGETS .L_x_0,.L_x_1,.L_x_9\"*)"}, {.text = ".L_x_1:"},
         {.text = "EXIT"}, {.text = "$__internal_0_$__cuda_sm20_div_u64:"},
         {.text = "RET.REL.NODEC R4"});
    assert_int_equal(sass_target(kernel, sass_at(kernel, 0), 0), 0);
    assert_int_equal(sass_target(kernel, sass_at(kernel, 1), 0), 4);
    assert_true(sass_at(kernel, 1)->calls_helper);
    assert_int_equal(sass_at(kernel, 2)->target_count, 2);
    assert_int_equal(sass_target(kernel, sass_at(kernel, 2), 1), 3);
}

TEST(counts_reads_from_register_banks)
{
    READ("first", {.text = "FFMA R1, R2.reuse, R4, R6"}, {.text = "FFMA R1, R2, -R3, R3"});
    const SassInstruction *first = sass_at(kernel, 0), *second = sass_at(kernel, 1);
    assert_memory_equal(first->fresh_bank_reads, ((uint8_t[]){3, 0}), REGISTER_BANKS);
    assert_memory_equal(second->bank_reads, ((uint8_t[]){1, 1}), REGISTER_BANKS);
    assert_memory_equal(second->fresh_bank_reads, ((uint8_t[]){0, 1}), REGISTER_BANKS);
}

TEST(sizes_products_in_halves)
{
    READ("first", {.text = "HMMA.16816.F32 R4, R8, R12, R4"},
         {.text = "HMMA.1688.F32.TF32 R4, R8, R12, R4"},
         {.text = "IMMA.16832.S8.S8 R4, R8, R12, R4"},
         {.text = "HGMMA.64x128x16.F32 R24, R4, gdesc[UR8], R24, gsb0"});
    for (uint32_t i = 0; i < 3; i++)
        assert_int_equal(sass_at(kernel, i)->immediate, 16 * 8 * 16);
    const SassInstruction *group = sass_at(kernel, 3);
    assert_int_equal(group->immediate, 64 * 128 * 16);
    assert_true(group->a_in_registers && group->ends_group && kernel->uses_tensor_cores);
}

TEST(survives_a_listing_cut_anywhere)
{
    const Row rows[] = {{.text = ".text.first:"},
                        {.text = ".L_x_0:"},
                        {"@P0 BRA `(.L_x_0)", 7, 0},
                        {.text = "STL [R1+0x8], R2"}};
    g_autofree char *condensed = condense_rows(rows, G_N_ELEMENTS(rows));
    for (size_t length = strlen(condensed); length > 0; length--) {
        condensed[length] = '\0';
        g_autoptr(SassKernel) kernel = sass_read(condensed, "first");
        assert_true(!kernel || kernel->code->len <= 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_control_bits_and_lines),
        cmocka_unit_test(finds_each_kernel_and_no_other),
        cmocka_unit_test(resolves_branches_and_calls),
        cmocka_unit_test(counts_reads_from_register_banks),
        cmocka_unit_test(sizes_products_in_halves),
        cmocka_unit_test(survives_a_listing_cut_anywhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
