#include "engine/debug/replay/product.h"

#include "engine/sim/tensor/mma.h"

static bool registers_of(const Instruction *in, ProductRegisters *held)
{
    return mma_registers(in, held) || wgmma_registers(in, held);
}

static uint32_t entry_count(const OperandCopy *operand)
{
    return operand->element ? (uint32_t)fragment_elements(operand->fragment) * WARP_SIZE : 0;
}

bool product_describe(const Instruction *in, OperandCopy operands[PRODUCT_OPERANDS])
{
    ProductRegisters held;
    if (!registers_of(in, &held))
        return false;
    const Element *elements[] = {held.product->a, held.product->b, held.product->c,
                                 held.product->d};
    for (uint32_t i = 0, first = 0; i < PRODUCT_OPERANDS; first += entry_count(&operands[i++]))
        operands[i] = held.operands[i]
                          ? (OperandCopy){held.operands[i]->fragment, elements[i], first}
                          : (OperandCopy){0};
    return true;
}

static void read_operand(ProductCopy *copy, const Warp *warp, ProductOperand operand)
{
    ProductRegisters held;
    if (registers_of(copy->in, &held) && held.operands[operand])
        registers_read(warp, held.operands[operand], copy->entries + copy->operands[operand].first);
}

ProductCopy *product_copy(const Warp *warp, const Instruction *in)
{
    OperandCopy operands[PRODUCT_OPERANDS];
    if (!product_describe(in, operands))
        return NULL;
    size_t entries = operands[OPERAND_D].first + entry_count(&operands[OPERAND_D]);
    size_t bytes = sizeof(ProductCopy) + entries * sizeof(Entry);
    ProductCopy *copy = g_malloc(bytes);
    copy->bytes = bytes;
    copy->in = in;
    copy->is_pending = true;
    memcpy(copy->operands, operands, sizeof operands);
    for (ProductOperand operand = 0; operand < PRODUCT_OPERANDS; operand++)
        read_operand(copy, warp, operand);
    return copy;
}

void product_copy_result(ProductCopy *copy, const Warp *warp)
{
    read_operand(copy, warp, OPERAND_D);
    copy->is_pending = false;
}
