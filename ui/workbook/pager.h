/* Shows a page in part of the screen: a chapter, or a lab's task. It scrolls, finds text, follows
 * links, and lets the learner answer questions and work calculators. */
#pragma once

#include "ui/markdown/page.h"
#include "ui/workbook/app.h"

typedef struct {
    App *app;
    Page *page;
    Subject subject; /* with `id`, whose progress the answers belong to */
    const char *id;
    StyledText *ending; /* rows shown after the page */
    int widest;         /* that the text may be */
    bool has_history;   /* following a link within the page is a step in the history */

    Rect area;      /* of the text, as last drawn */
    int top, shift; /* the first row shown, and how far passages that are too wide are scrolled */
    int passage, rows; /* the place to go to once the page is laid out again */
    int chosen;        /* the target that the learner moved to, or 0 to use the first in view */
    bool is_inactive;  /* keys go elsewhere, so nothing has the focus */
    GString *query;
    Spot match;
    bool must_find; /* the query, once the page is laid out */
} Pager;

extern const Keymap page_keys;

/* Takes the document. */
Pager *pager_new(App *app, Document *document, Subject subject, const char *id);
void pager_free(Pager *pager);

void pager_draw(Pager *pager, Rect area);
void pager_add_hints(const Pager *pager, Chrome *chrome);
bool pager_act(Pager *pager, Action action, Key key);
bool pager_input(Pager *pager, const Event *event);

void pager_go_to(Pager *pager, int passage, int rows);
/* Scrolls as little as it takes to show the rows [first, end), or else the first of them. */
void pager_reveal(Pager *pager, int first, int end);
/* Marks `query` and goes to its first match from a line of the file on. */
void pager_find_from(Pager *pager, int line, const char *query);
int pager_row_count(const Pager *pager);
bool pager_at_end(const Pager *pager);

/* focus.c: what keys and clicks do to links and widgets. */

void focus_restore_answers(Pager *pager);
void focus_update(Pager *pager);
bool focus_act(Pager *pager, Action action, Key key);
bool focus_type(Pager *pager, const Event *event);
void focus_click(Pager *pager, const Line *line, int column);
void focus_add_hints(const Pager *pager, Chrome *chrome);
