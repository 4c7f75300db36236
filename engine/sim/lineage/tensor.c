/* Tensor Core instructions. A product makes one node of each row of A and each column of B, which
 * all its sums then share. */
#include "engine/sim/lineage/state.h"

#include "engine/sim/tensor/anatomy.h"

/* ---- Between memory and fragments ---- */

static void trace_transposition(const Moment *at)
{
    const PtxOperand *operands = at->rule->ptx->operands;
    Label before[WARP_SIZE][4];
    FOR_ACTIVE_LANES (lane, ALL_LANES)
        value_read(at, (ValueShape){&operands[1], 4, 4}, lane, before[lane]);
    FOR_ACTIVE_LANES (lane, ALL_LANES) {
        for (uint32_t byte = 0; byte < 4; byte++) {
            uint32_t row = lane / 4, column = lane % 4 * 2 + byte / 2;
            register_set_label(at, &operands[0], lane, byte,
                               before[column * 4 + row / 2][row % 2 * 2 + byte % 2]);
        }
    }
}

static void move_element(const Moment *at, const PtxOperand *list, uint32_t lane, uint32_t first)
{
    const MemoryDetail *detail = &at->in->memory;
    uint32_t bytes = detail->element_bytes, size = register_bytes(at, operand_item(list, 0));
    const PtxOperand *item = operand_item(list, first / size);
    uint64_t address = (at->rule->mnemonic == PTX_WMMA ? wmma_byte_address : squares_byte_address)(
        at->warp, at->in, lane, first);
    Stretch memory = stretch_at(at, detail->space, address, bytes, lane);
    Label labels[sizeof(double)];
    if (detail->flags & ACCESS_WRITES) {
        for (uint32_t i = 0; i < bytes; i++)
            labels[i] = register_label(at, item, lane, first % size + i);
        stretch_store(at, memory, lane, NO_LABEL, labels, bytes);
        return;
    }
    stretch_load(at, memory, lane, NO_LABEL, labels, bytes);
    for (uint32_t i = 0; i < bytes; i++)
        register_set_label(at, item, lane, first % size + i, labels[i]);
}

void trace_fragment_move(const Moment *at)
{
    if (at->rule->mnemonic == PTX_MOVMATRIX) {
        trace_transposition(at);
        return;
    }
    if (at->rule->mnemonic == PTX_WMMA && !wmma_is_transfer(at->in))
        return;
    const PtxOperand *list = &at->rule->ptx->operands[at->in->memory.flags & ACCESS_WRITES ? 1 : 0];
    uint32_t bytes = MAX(list->count, 1) * register_bytes(at, operand_item(list, 0));
    FOR_ACTIVE_LANES (lane, ALL_LANES)
        for (uint32_t first = 0; first < bytes; first += at->in->memory.element_bytes)
            move_element(at, list, lane, first);
}

/* ---- Products ---- */

/* A row-major matrix of labels. */
typedef struct {
    Label *labels;
    int rows, columns;
} Matrix;

static Matrix matrix_new(int rows, int columns)
{
    return (Matrix){g_new0(Label, (size_t)rows * (size_t)columns), rows, columns};
}

/* The bytes of a lane's registers that hold one of its elements. */
typedef struct {
    const PtxOperand *item;
    uint32_t first, count;
} ElementBytes;

static ElementBytes bytes_of_element(const Moment *at, const ProductMatrix *matrix, int element)
{
    uint32_t bits = (uint32_t)matrix->registers->fragment.bits, size = bits == 64 ? 8 : 4;
    uint32_t first = (uint32_t)element * bits / 8;
    return (ElementBytes){operand_item(&at->rule->ptx->operands[matrix->operand], first / size),
                          first % size, MAX(bits / 8, 1)};
}

static void read_registers(const Moment *at, const ProductMatrix *from, Label *to)
{
    for (int element = 0; element < fragment_elements(from->registers->fragment); element++) {
        ElementBytes bytes = bytes_of_element(at, from, element);
        FOR_ACTIVE_LANES (lane, ALL_LANES) {
            LabelSet set;
            set.count = 0;
            for (uint32_t i = 0; i < bytes.count; i++)
                label_set_add(&set, register_label(at, bytes.item, lane, bytes.first + i));
            to[from->registers->positions[element][lane]] = label_set_join(at, lane, &set);
        }
    }
}

static void read_tile(const Moment *at, const Tile *tile, Matrix to, bool lines_are_rows)
{
    for (int i = 0; i < to.rows * to.columns; i++) {
        uint32_t row = (uint32_t)(i / to.columns), column = (uint32_t)(i % to.columns);
        uint32_t address = lines_are_rows ? tile_element_address(tile, row, column)
                                          : tile_element_address(tile, column, row);
        Label labels[sizeof(float)];
        stretch_load(at, stretch_at(at, PTX_SPACE_SHARED, address, tile->element_bytes, 0), 0,
                     NO_LABEL, labels, tile->element_bytes);
        to.labels[i] = labels[0];
    }
}

/* `place` is the row of A, or the complement of the column of B. */
static Label make_factors(const Moment *at, uint32_t place, const Label *labels, int count)
{
    LineageNode node = moment_node(at, NODE_FACTORS, 0);
    node.place = place;
    return lineage_add(at->tracer->lineage, node, labels, (uint32_t)count);
}

/* `depths` chooses the terms of a sparse product, and is else NULL. */
static Label make_column(const Moment *at, Matrix b, int column, const uint8_t *depths, int terms)
{
    Label labels[MAX_PRODUCT_DEPTH];
    for (int term = 0; term < terms; term++)
        labels[term] = b.labels[(depths ? depths[term] : term) * b.columns + column];
    return make_factors(at, ~(uint32_t)column, labels, terms);
}

typedef struct {
    ProductAnatomy anatomy;
    Matrix a, b, c;
    Label rows[MAX_PRODUCT_ROWS], columns[MAX_PRODUCT_COLUMNS];
} Operands;

static void read_operands(const Moment *at, Operands *in)
{
    const ProductAnatomy *anatomy = &in->anatomy;
    const Product *product = anatomy->product;
    ptrdiff_t warp_rows = product->m / anatomy->warp_count;
    for (int w = 0; w < anatomy->warp_count; w++) {
        Moment own = moment_of(at->tracer, &anatomy->warps[w], at->in);
        if (anatomy->a.registers)
            read_registers(&own, &anatomy->a, in->a.labels + w * warp_rows * product->terms);
        if (anatomy->c.registers)
            read_registers(&own, &anatomy->c, in->c.labels + w * warp_rows * product->n);
    }
    if (!anatomy->a.registers)
        read_tile(at, &anatomy->a.tile, in->a, true);
    if (anatomy->b.registers)
        read_registers(at, &anatomy->b, in->b.labels);
    else
        read_tile(at, &anatomy->b.tile, in->b, false);
    for (ptrdiff_t row = 0; row < product->m; row++)
        in->rows[row] =
            make_factors(at, (uint32_t)row, in->a.labels + row * product->terms, product->terms);
    for (int column = 0; !anatomy->is_sparse && column < product->n; column++)
        in->columns[column] = make_column(at, in->b, column, NULL, product->terms);
}

static void write_sums(const Moment *at, const Operands *in, int first_row)
{
    const ProductAnatomy *anatomy = &in->anatomy;
    const Registers *sums = anatomy->d.registers;
    int columns = anatomy->product->n, terms = anatomy->product->terms;
    for (int element = 0; element < fragment_elements(sums->fragment); element++) {
        ElementBytes bytes = bytes_of_element(at, &anatomy->d, element);
        FOR_ACTIVE_LANES (lane, ALL_LANES) {
            int position = first_row * columns + sums->positions[element][lane];
            int row = position / columns, column = position % columns;
            Label parents[] = {in->rows[row],
                               anatomy->is_sparse
                                   ? make_column(at, in->b, column,
                                                 anatomy->depths + (ptrdiff_t)row * terms, terms)
                                   : in->columns[column],
                               in->c.labels[position]};
            Label sum = lineage_add(at->tracer->lineage, moment_node(at, NODE_TENSOR, lane),
                                    parents, G_N_ELEMENTS(parents));
            for (uint32_t i = 0; i < bytes.count; i++)
                register_set_label(at, bytes.item, lane, bytes.first + i, sum);
        }
    }
}

void trace_product(void *context, const ProductEvent *event)
{
    Moment at = moment_of(context, event->warp, event->in);
    if (at.tracer->lineage->is_full)
        return;
    Operands in;
    (at.rule->mnemonic == PTX_WGMMA ? wgmma_anatomy : mma_anatomy)(at.warp, at.in, &in.anatomy);
    const Product *product = in.anatomy.product;
    in.a = matrix_new(product->m, product->terms);
    in.b = matrix_new(product->k, product->n);
    in.c = matrix_new(product->m, product->n);
    read_operands(&at, &in);
    for (int w = 0; w < in.anatomy.warp_count; w++) {
        Moment own = moment_of(at.tracer, &in.anatomy.warps[w], at.in);
        write_sums(&own, &in, w * product->m / in.anatomy.warp_count);
    }
    g_free(in.a.labels);
    g_free(in.b.labels);
    g_free(in.c.labels);
}
