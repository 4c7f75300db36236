#include "engine/sim/ops/ops.h"

#define AS_ROW(function, mnemonics) {function, mnemonics},
static const struct {
    DecodeFunction *decode;
    const char *mnemonics;
} families[] = {INSTRUCTIONS(AS_ROW)};

DecodeFunction *decode_function_for(const char *mnemonic)
{
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        if (opcode_is(mnemonic, families[i].mnemonics))
            return families[i].decode;
    return NULL;
}
