/* A document laid out at one width, with the learner's progress in it. Each passage keeps its own
 * lines, so that answering a question lays out one passage and not the chapter. */
#pragma once

#include "engine/workspace/workspace.h"
#include "ui/markdown/document.h"

typedef struct {
    Document *document;
    const Workspace *workspace;
    Layout layout;
    int focus;      /* the target that keys go to, or 0 */
    GString *typed; /* what has been typed into it */

    GPtrArray *passage_lines; /* StyledText */
    GArray *passage_rows; /* int: the row at which each passage starts, and then the row count */
    StyledText *rows;     /* borrows every passage's lines */
} Page;

/* Takes the document. The page has no rows until page_lay_out. */
Page *page_new(Document *document, const Workspace *workspace);
void page_free(Page *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Page, page_free)

void page_lay_out(Page *page, Layout layout);
/* Lays one passage out again, after its state has changed. */
void page_refresh(Page *page, int passage);

int page_row_of(const Page *page, int passage);
/* -1 if the page is empty. */
int page_passage_at(const Page *page, int row);

/* Adds the answers to its questions under a heading, for the end of a printed chapter. */
void page_add_answers(const Page *page, StyledText *out);

typedef struct {
    int row;
    int offset; /* in bytes */
} Spot;

/* Whether `query` is at `start`, in any letter case, even if it wraps onto later rows. */
bool page_matches(const Page *page, Spot start, const char *query, Spot *end);
/* Moves `spot` to the next match in `direction` (1 or -1), wrapping round. */
bool page_find(const Page *page, Spot *spot, int direction, const char *query);
