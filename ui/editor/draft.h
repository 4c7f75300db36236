/* The text being edited, with its lines and its undo history. Offsets are in bytes, lines count
 * from 0, and a byte that is not UTF-8 counts as a character. Source files are small, so it is one
 * string. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    GString *text;
    GArray *line_starts; /* int */
    GArray *edits;       /* the history; those from `applied` on have been undone */
    guint applied;
    bool step_open;   /* the next edit joins the last one's undo step */
    unsigned version; /* changes whenever the text does */
} Draft;

Draft *draft_new(const char *text);
void draft_free(Draft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Draft, draft_free)

void draft_replace(Draft *draft, int from, int to, const char *text);
/* Edits made since the last call are undone together. */
void draft_end_step(Draft *draft);
/* Each gives the offset at which the change ends, or -1 if there was nothing to do. */
int draft_undo(Draft *draft);
int draft_redo(Draft *draft);

int draft_length(const Draft *draft);
int draft_line_count(const Draft *draft);
int draft_line_of(const Draft *draft, int offset);
int draft_line_start(const Draft *draft, int line);
int draft_line_end(const Draft *draft, int line);
/* The offset after the line's indentation. */
int draft_line_text(const Draft *draft, int line);

/* Where the character that holds the byte at `offset` starts. */
int draft_character_start(const Draft *draft, int offset);
/* Steps over one character with its combining marks, stopping at the ends of the text. */
int draft_next(const Draft *draft, int offset);
int draft_previous(const Draft *draft, int offset);
int draft_next_word(const Draft *draft, int offset);
int draft_previous_word(const Draft *draft, int offset);

/* Between offsets and the columns at which they are drawn. */
int draft_column_of(const Draft *draft, int offset);
int draft_offset_at(const Draft *draft, int line, int column);
int draft_widest_line(const Draft *draft);

/* Letter case matters only if `query` has a capital. */
bool draft_matches(const Draft *draft, int offset, const char *query);
/* The nearest match from `offset` on in `direction` (1 or -1), wrapping round; -1 for none. */
int draft_find(const Draft *draft, int offset, int direction, const char *query);
