/* The condensed listing has three kinds of line:
 *
 *     .text.SYMBOL:              begins a kernel
 *     LABEL:                     names the next instruction
 *     <tab>LINE CONTROL TEXT     an instruction: its line of PTX, and its control bits in hex */
#include "engine/sass/instruction.h"

#include <stdlib.h>
#include <string.h>

#define KERNEL_PREFIX ".text."
#define HELPER_PREFIX "$__internal"

/* The control bits' place in the second word of an encoding. */
enum { CONTROL_SHIFT = 41 };

static const char *next_line(const char *line)
{
    const char *end = strchrnul(line, '\n');
    return *end ? end + 1 : end;
}

static const char *find_in_line(const char *line, const char *wanted)
{
    return memmem(line, (size_t)(strchrnul(line, '\n') - line), wanted, strlen(wanted));
}

static bool is_label(const char *line)
{
    const char *end = strchrnul(line, '\n');
    return end > line && !g_ascii_isspace(*line) && end[-1] == ':';
}

/* An instruction takes two lines: its offset, text and first word, then its second word. */
static void condense_instruction(GString *condensed, const char *line, int ptx_line)
{
    const char *text = find_in_line(line, "*/"), *end = find_in_line(line, ";");
    const char *second_word = find_in_line(next_line(line), "0x");
    if (!text || !end || !second_word)
        return;
    text += strlen("*/");
    text += strspn(text, " ");
    while (end > text && end[-1] == ' ')
        end--;
    uint64_t control = g_ascii_strtoull(second_word, NULL, 16) >> CONTROL_SHIFT;
    g_string_append_printf(condensed, "\t%d %x %.*s\n", ptx_line, (unsigned)control,
                           (int)(end - text), text);
}

char *sass_condense(const char *listing)
{
    GString *condensed = g_string_new("\n");
    int ptx_line = 0;
    for (const char *line = listing; *line; line = next_line(line)) {
        const char *start = line + strspn(line, " \t"), *number;
        if (is_label(line))
            g_string_append_len(condensed, line, next_line(line) - line);
        else if (strncmp(start, "//##", 4) == 0 && (number = find_in_line(start, ", line ")))
            ptx_line = atoi(number + strlen(", line "));
        else if (strncmp(start, "/*", 2) == 0 && g_ascii_isxdigit(start[2]))
            condense_instruction(condensed, start, ptx_line);
    }
    return g_string_free(condensed, FALSE);
}

static void add_target(SassKernel *kernel, SassInstruction *in, GHashTable *labels,
                       const char *name)
{
    void *place;
    if (!g_hash_table_lookup_extended(labels, name, NULL, &place))
        return;
    uint32_t target = GPOINTER_TO_UINT(place);
    if (target >= kernel->code->len)
        return;
    g_array_append_val(kernel->targets, target);
    in->target_count++;
    in->calls_helper = g_str_has_prefix(name, HELPER_PREFIX);
}

/* A call through a pointer may reach any function of the learner's. */
static void add_every_function(SassKernel *kernel, SassInstruction *in, const GPtrArray *names,
                               GHashTable *labels)
{
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if (*name == '$' && !g_str_has_prefix(name, HELPER_PREFIX))
            add_target(kernel, in, labels, name);
    }
}

static void resolve_targets(SassKernel *kernel, const GPtrArray *names, GHashTable *labels)
{
    for (guint i = 0; i < kernel->code->len; i++) {
        SassInstruction *in = &g_array_index(kernel->code, SassInstruction, i);
        if (in->role != ROLE_BRANCH && in->role != ROLE_CALL)
            continue;
        in->first_target = kernel->targets->len;
        g_auto(GStrv) words = g_strsplit_set(in->text, " ,`()\"*", -1);
        for (char **word = words; *word; word++)
            if (**word == '.' || **word == '$')
                add_target(kernel, in, labels, *word);
        if (in->role == ROLE_CALL && !in->target_count && strstr(in->opcode, ".REL"))
            add_every_function(kernel, in, names, labels);
    }
}

static void read_instruction(SassKernel *kernel, const char *line, OperandCache *cache)
{
    char *rest;
    int ptx_line = (int)strtol(line, &rest, 10);
    uint32_t control = (uint32_t)strtoul(rest, &rest, 16);
    rest += strspn(rest, " ");
    const char *text =
        g_string_chunk_insert_len(kernel->strings, rest, strchrnul(rest, '\n') - rest);
    SassInstruction in = sass_instruction_read(text, control, cache);
    in.ptx_line = ptx_line;
    kernel->uses_tensor_cores |=
        in.role == ROLE_GROUP_PRODUCT || (in.unit == UNIT_TENSOR && in.immediate > 0);
    g_array_append_val(kernel->code, in);
}

SassKernel *sass_read(const char *condensed, const char *symbol)
{
    g_autofree char *heading = g_strconcat("\n" KERNEL_PREFIX, symbol, ":\n", NULL);
    const char *line = strstr(condensed, heading);
    if (!line)
        return NULL;
    g_autoptr(SassKernel) kernel = g_new0(SassKernel, 1);
    kernel->code = g_array_new(FALSE, FALSE, sizeof(SassInstruction));
    kernel->targets = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    kernel->strings = g_string_chunk_new(4096);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) labels = g_hash_table_new(g_str_hash, g_str_equal);
    OperandCache cache = {0};
    for (line += strlen(heading); *line && strncmp(line, KERNEL_PREFIX, strlen(KERNEL_PREFIX)) != 0;
         line = next_line(line)) {
        if (*line == '\t') {
            read_instruction(kernel, line, &cache);
        } else if (is_label(line)) {
            char *name = g_strndup(line, strchrnul(line, '\n') - 1 - line);
            g_ptr_array_add(names, name);
            g_hash_table_insert(labels, name, GUINT_TO_POINTER(kernel->code->len));
        }
    }
    resolve_targets(kernel, names, labels);
    return kernel->code->len ? g_steal_pointer(&kernel) : NULL;
}

void sass_kernel_free(SassKernel *kernel)
{
    g_array_unref(kernel->code);
    g_array_unref(kernel->targets);
    g_string_chunk_free(kernel->strings);
    g_free(kernel);
}
