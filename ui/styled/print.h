/* Prints styled text to a stream, which may be a terminal. */
#pragma once

#include "engine/styled/styled.h"

#include <stdio.h>

/* Adopts the user's character set. Outside UTF-8, symbols get ASCII stand-ins from then on. */
void print_follow_locale(void);

/* In colour only if `stream` is a terminal and NO_COLOR is not set. */
void styled_print(const StyledText *text, FILE *stream);
/* The columns of the terminal behind `stream`, or 80. */
int stream_width(FILE *stream);
