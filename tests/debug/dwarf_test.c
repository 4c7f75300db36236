/* What the compiler's debugging information says, read from real -G builds. */
#include "engine/compile/compile.h"
#include "engine/dwarf/dwarf.h"
#include "tests/support/test.h"

static const char source[] =
    "struct Base { short low; }; struct Point : Base { float xy[2]; unsigned a : 3, b : 5; };\n"
    "struct Node { const Node *next; }; enum Colour { RED, BLUE = 7 };\n"
    "__device__ __forceinline__ float square(float v) { return v * v; }\n"
    "__global__ void k(const float *in, float (*out)[4], Point p, Node node, Colour colour) {\n"
    "    __shared__ float tile[16][17];\n"
    "    constexpr int WIDTH = -4;\n"
    "    float sum = 0;\n"
    "    for (int j = 0; j < 9; j++)\n"
    "        sum += square(in[j]);\n"
    "    tile[1][2] = sum + p.b + colour + WIDTH + !node.next;\n"
    "    out[0][0] = tile[1][threadIdx.x];\n"
    "}\n";

static Program *program;
static PtxModule *module;
static Dwarf *dwarf;

static int compile_source(G_GNUC_UNUSED void **state)
{
    program = compile_for_debugging(&(CompileRequest){.text = source}, (const char *[]){NULL}, NULL,
                                    NULL);
    module = program ? ptx_parse(program->ptx, NULL) : NULL;
    dwarf = module ? dwarf_read(program->ptx, module, NULL) : NULL;
    return dwarf == NULL;
}

static int free_all(G_GNUC_UNUSED void **state)
{
    dwarf_free(dwarf);
    ptx_module_free(module);
    program_free(program);
    return 0;
}

static const DwarfVariable *variable(const char *name)
{
    for (guint i = 0; i < dwarf->variables->len; i++)
        if (g_str_equal(((DwarfVariable *)dwarf->variables->pdata[i])->name, name))
            return dwarf->variables->pdata[i];
    fail_msg("there is no %s", name);
    return NULL;
}

TEST(types_have_their_names_and_shapes)
{
    assert_string_equal(variable("in")->type->name, "const float *");
    assert_string_equal(variable("out")->type->name, "float (*)[4]");
    assert_string_equal(variable("tile")->type->name, "float[16][17]");
    assert_int_equal(variable("tile")->type->bytes, 16 * 17 * 4);
    assert_int_equal(dwarf_member_at(variable("colour")->type, 1)->value, 7);

    DwarfMember member;
    assert_true(dwarf_find_member(variable("p")->type, "low", &member));
    assert_true(dwarf_find_member(variable("p")->type, "b", &member));
    assert_int_equal(member.offset * 8 + member.first_bit, 12 * 8 + 3);
    assert_true(dwarf_find_member(variable("node")->type, "next", &member));
    assert_true(dwarf_find_member(member.type->target, "next", &member));

    g_autofree char *cell = dwarf_path_to(variable("tile")->type, (2 * 17 + 5) * sizeof(float));
    g_autofree char *field = dwarf_path_to(variable("p")->type, 8);
    assert_string_equal(cell, "[2][5]");
    assert_string_equal(field, ".xy[1]");
}

TEST(variables_are_found_by_where_they_are_kept)
{
    const DwarfVariable *sum = variable("sum"), *tile = variable("tile");
    assert_int_equal(sum->line, 7);
    assert_true(sum->bindings->len > 1);
    for (guint i = 0; i < sum->bindings->len; i++)
        assert_ptr_equal(
            sum, dwarf_variable_in_register(dwarf, sum->scope->function,
                                            g_array_index(sum->bindings, DwarfBinding, i).index));
    assert_int_equal(tile->memory->space, PTX_SPACE_SHARED);
    assert_ptr_equal(tile, dwarf_variable_in_memory(dwarf, tile->memory, 100));
    assert_int_equal((int)variable("WIDTH")->constant, -4);
}

TEST(an_inlined_function_lies_in_the_loop_that_calls_it)
{
    const DwarfScope *square = variable("v")->scope;
    uint32_t at = g_array_index(square->function->labels, PtxLabel, square->first_label).position;
    assert_ptr_equal(dwarf_function_of(dwarf_scope_at(dwarf, square->function, at)), square);
    assert_string_equal(square->name, "square");
    assert_int_equal(square->call_line, 9);
    assert_string_equal(dwarf_function_of(square->parent)->name, "k");
}

TEST(damaged_information_is_refused)
{
    g_autofree char *cut =
        g_strndup(program->ptx, strstr(program->ptx, ".debug_info") + 300 - program->ptx);
    g_autoptr(GError) error = NULL;
    assert_null(dwarf_read(cut, module, &error));
    assert_contains(error->message, "debugging information");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(types_have_their_names_and_shapes),
        cmocka_unit_test(variables_are_found_by_where_they_are_kept),
        cmocka_unit_test(an_inlined_function_lies_in_the_loop_that_calls_it),
        cmocka_unit_test(damaged_information_is_refused),
    };
    return cmocka_run_group_tests(tests, compile_source, free_all);
}
