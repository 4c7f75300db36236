/* How questions, calculators and lab cards look. */
#pragma once

#include "engine/workspace/workspace.h"
#include "ui/markdown/document.h"

/* The part of a widget that keys go to, and what has been typed there so far. */
typedef struct {
    int target; /* 0 when it is not in this widget */
    const char *typed;
} Focus;

void widget_add_question(StyledText *out, const Passage *passage, Focus focus, Layout layout);
/* A question's answer, for the end of a printed chapter. */
void widget_add_answer(StyledText *out, const Question *question, Layout layout);
void widget_add_calculator(StyledText *out, const Passage *passage, Focus focus, Layout layout);
void widget_add_lab(StyledText *out, const Passage *passage, const Progress *progress, Focus focus,
                    Layout layout);

/* "✓ ", "◐ " or "○ ". */
void widget_add_mark(Line *line, bool done, bool begun);
/* A lab's state in words, such as "passed" or "2 attempts, best 4/10". */
void widget_add_lab_state(Line *line, const Progress *progress);
