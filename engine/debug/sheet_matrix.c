/* Puts the pieces that the 32 lanes hold of a Tensor Core operand together again. */
#include "engine/base/error.h"
#include "engine/debug/sheet.h"
#include "engine/sim/machine/access.h"

enum { MOST_LANE_BYTES = 1024 };

static double entry_value(const Element *element, Entry entry)
{
    int spare = 64 - element->bits;
    switch (element->kind) {
    case ELEMENT_FLOAT: {
        int used = 1 + element->format->exponent_bits + element->format->fraction_bits;
        return minifloat_decode(element->format, (uint32_t)entry >> (element->bits - used));
    }
    case ELEMENT_DOUBLE: return double_of(entry);
    case ELEMENT_SIGNED: return (double)((int64_t)(entry << spare) >> spare);
    default: return (double)entry;
    }
}

static Sheet *matrix_new(const char *name, const OperandCopy *operand, uint32_t own_lane)
{
    Fragment fragment = operand->fragment;
    uint64_t rows = (uint64_t)fragment_rows(fragment),
             columns = (uint64_t)fragment_columns(fragment);
    Sheet *sheet = g_new(Sheet, 1);
    *sheet = (Sheet){
        .name = g_strdup(name),
        .kind = g_strdup_printf("%d x %d of %s", (int)rows, (int)columns, operand->element->name),
        .rows = rows,
        .columns = columns,
        .marks = g_hash_table_new(NULL, NULL),
        .numbers = g_new0(double, rows *columns),
        .lanes = g_new0(uint8_t, rows * columns)};
    for (int element = fragment_elements(fragment); element-- > 0;)
        FOR_LANES (lane) {
            MatrixPlace place = fragment_place(fragment, lane, element);
            uint64_t cell = (uint64_t)place.row * columns + (uint64_t)place.column;
            sheet->lanes[cell] = (uint8_t)lane;
            if ((uint32_t)lane != own_lane)
                continue;
            g_hash_table_insert(sheet->marks, GSIZE_TO_POINTER(cell), GUINT_TO_POINTER(CELL_OWN));
            sheet->focus = cell;
        }
    return sheet;
}

GPtrArray *sheets_of_product(const Debugger *debugger, int *line)
{
    static const char *const names[PRODUCT_OPERANDS] = {"A", "B", "C", "D"};
    GPtrArray *sheets = g_ptr_array_new_with_free_func((GDestroyNotify)sheet_free);
    Thread thread = debugger_thread(debugger);
    const ProductCopy *copy = replay_trail(thread.replay, thread.warp)->product;
    for (ProductOperand which = 0; copy && which < PRODUCT_OPERANDS; which++) {
        const OperandCopy *operand = &copy->operands[which];
        bool is_to_come =
            which == OPERAND_D && copy->is_pending && copy->operands[OPERAND_C].element;
        if (!operand->element || is_to_come)
            continue;
        Sheet *sheet = matrix_new(names[which], operand, thread.lane);
        for (uint64_t cell = 0; cell < sheet->rows * sheet->columns; cell++)
            sheet->numbers[cell] =
                entry_value(operand->element, copy->entries[operand->first + cell]);
        g_ptr_array_add(sheets, sheet);
        *line = copy->line;
    }
    return sheets;
}

/* The type's name is such as "fragment<matrix_a,16,16,16,__half,row_major>". */
static bool describe_fragment(const DwarfType *type, OperandCopy *operand)
{
    static const char *const elements[][2] = {{"__half", "f16"},     {"__nv_bfloat16", "bf16"},
                                              {"tf32", "tf32"},      {"float", "f32"},
                                              {"double", "f64"},     {"int", "s32"},
                                              {"s4", "s4"},          {"u4", "u4"},
                                              {"signed char", "s8"}, {"unsigned char", "u8"}};
    g_auto(GStrv) parts =
        g_regex_split_simple("^fragment<[\\w:]*?(matrix_a|matrix_b|accumulator), ?(\\d\\d?), "
                             "?(\\d\\d?), ?(\\d\\d?), ?(?:\\w+::)*([\\w ]+)",
                             type->plain_name, 0, 0);
    for (size_t i = 0; g_strv_length(parts) > 5 && i < G_N_ELEMENTS(elements); i++) {
        if (!g_str_equal(parts[5], elements[i][0]))
            continue;
        operand->element = element_named(elements[i][1]);
        operand->fragment = (Fragment){
            g_str_equal(parts[1], "matrix_a")   ? MATRIX_A
            : g_str_equal(parts[1], "matrix_b") ? MATRIX_B
                                                : MATRIX_C,
            (int)g_ascii_strtoll(parts[2], NULL, 10), (int)g_ascii_strtoll(parts[3], NULL, 10),
            (int)g_ascii_strtoll(parts[4], NULL, 10), operand->element->bits};
        return fragment_elements(operand->fragment) >= fragment_square_elements(operand->fragment);
    }
    return false;
}

bool type_is_fragment(const DwarfType *type)
{
    OperandCopy operand;
    return type->kind == DWARF_STRUCT && describe_fragment(type, &operand);
}

/* By the warp's latest product, or else by the kernel's first. */
static bool describe_role(Thread thread, char role, OperandCopy *operand)
{
    const DecodedKernel *kernel = thread.replay->plan.kernel;
    const ProductCopy *copy = replay_trail(thread.replay, thread.warp)->product;
    OperandCopy operands[PRODUCT_OPERANDS];
    bool found = copy && product_describe(copy->in, operands);
    for (guint pc = 0; !found && pc < kernel->code->len; pc++)
        found = product_describe(&kernel_code(kernel)[pc], operands);
    if (found)
        *operand = operands[role == 'a' ? OPERAND_A : role == 'b' ? OPERAND_B : OPERAND_D];
    return found && operand->element;
}

static bool read_lane(const Debugger *debugger, const Frame *frame, const char *text, size_t bytes,
                      uint8_t *to, GError **error)
{
    Value value;
    size_t available = HELD_BYTES;
    if (!evaluate_text(frame, &debugger->names, text, &value, error))
        return false;
    Number pointer;
    if (value.type->kind == DWARF_POINTER &&
        value_fetch(frame->thread, value, &pointer) == CONTENTS_KNOWN)
        value = value_at(value.type->target, pointer.bits);
    else if (value.type->bytes < bytes)
        return error_set(error, ERROR_USAGE,
                         "Each lane holds %zu bytes of that matrix, and %s has %d.", bytes, text,
                         (int)value.type->bytes);
    const uint8_t *data = value.in_memory ? access_peek(frame->thread.warp, frame->thread.lane,
                                                        value.address, &available)
                                          : value.held;
    if (available < bytes)
        return error_set(error, ERROR_USAGE, "%s cannot be read in lane %u.", text,
                         frame->thread.lane);
    memcpy(to, data, bytes);
    return true;
}

static bool gather_lane(Sheet *sheet, const OperandCopy *operand, const Debugger *debugger,
                        const Frame *frame, GError **error)
{
    uint8_t held[MOST_LANE_BYTES + sizeof(Entry)] = {0};
    int bits = operand->element->bits, count = fragment_elements(operand->fragment);
    g_assert(count * bits <= MOST_LANE_BYTES * CHAR_BIT);
    if (!read_lane(debugger, frame, sheet->name, (size_t)(count * bits / CHAR_BIT), held, error))
        return false;
    for (int element = 0; element < count; element++) {
        Entry entry;
        memcpy(&entry, held + element * bits / CHAR_BIT, sizeof entry);
        entry = entry >> element * bits % CHAR_BIT & UINT64_MAX >> (64 - bits);
        MatrixPlace place = fragment_place(operand->fragment, (int)frame->thread.lane, element);
        sheet->numbers[(uint64_t)place.row * sheet->columns + (uint64_t)place.column] =
            entry_value(operand->element, entry);
    }
    return true;
}

static bool describe_operand(const Frame *frame, const char *text, Value value, char role,
                             OperandCopy *operand, GError **error)
{
    if (role)
        return describe_role(frame->thread, role, operand) ||
               error_set(error, ERROR_USAGE,
                         "No Tensor Core instruction of this kernel takes %c from registers.",
                         g_ascii_toupper(role));
    return describe_fragment(value.type, operand) ||
           error_set(
               error, ERROR_USAGE,
               "%s is no wmma::fragment. Say which operand of the mma it is: \"matrix %s, a\", "
               "or b or c.",
               text, text);
}

Sheet *sheet_of_fragment(const Debugger *debugger, const char *text, char role, GError **error)
{
    Frame frame, own;
    Value value;
    OperandCopy operand = {0};
    if (!debugger_frame(debugger, &frame, error) ||
        !debugger_evaluate(debugger, text, &value, error) ||
        !describe_operand(&frame, text, value, role, &operand, error))
        return NULL;
    g_autoptr(Sheet) sheet = matrix_new(text, &operand, frame.thread.lane);
    for (uint32_t lane = 0; lane < WARP_SIZE; lane++) {
        if (!frame_in_lane(&frame, lane, &own)) {
            error_set(error, ERROR_USAGE, "A matrix takes all 32 lanes, and lane %u is not here.",
                      lane);
            return NULL;
        }
        if (!gather_lane(sheet, &operand, debugger, &own, error))
            return NULL;
    }
    return g_steal_pointer(&sheet);
}
