#include "ui/markdown/page.h"

#include "ui/markdown/widgets.h"

Page *page_new(Document *document, const Workspace *workspace)
{
    Page *page = g_new(Page, 1);
    *page =
        (Page){.document = document,
               .workspace = workspace,
               .typed = g_string_new(NULL),
               .passage_lines = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
               .passage_rows = g_array_new(FALSE, TRUE, sizeof(int)),
               .rows = g_ptr_array_new()};
    g_array_set_size(page->passage_rows, document->passages->len + 1);
    for (guint i = 0; i < document->passages->len; i++)
        g_ptr_array_add(page->passage_lines, styled_new());
    return page;
}

void page_free(Page *page)
{
    if (!page)
        return;
    document_free(page->document);
    g_string_free(page->typed, TRUE);
    g_ptr_array_unref(page->passage_lines);
    g_array_unref(page->passage_rows);
    g_ptr_array_unref(page->rows);
    g_free(page);
}

static void lay_out_passage(Page *page, int index)
{
    const Passage *passage = document_passage(page->document, index);
    StyledText *out = g_ptr_array_index(page->passage_lines, index);
    g_ptr_array_set_size(out, 0);
    const Target *target = document_target(page->document, page->focus);
    bool focused = target->kind != TARGET_LINK && target->passage == index;
    Focus focus = {focused ? page->focus : 0, page->typed->str};
    if (passage->kind == PASSAGE_QUESTION) {
        widget_add_question(out, passage, focus, page->layout);
    } else if (passage->kind == PASSAGE_CALCULATOR) {
        widget_add_calculator(out, passage, focus, page->layout);
    } else if (passage->kind == PASSAGE_LAB) {
        g_autoptr(Progress) progress =
            workspace_progress(page->workspace, SUBJECT_LAB, passage->lab->id);
        widget_add_lab(out, passage, progress, focus, page->layout);
    } else {
        markdown_add_block(out, passage->node, page->layout);
    }
    if (out->len > 0)
        styled_add_line(out);
}

static void gather_rows(Page *page)
{
    g_ptr_array_set_size(page->rows, 0);
    for (guint i = 0; i < page->passage_lines->len; i++) {
        g_ptr_array_extend(page->rows, g_ptr_array_index(page->passage_lines, i), NULL, NULL);
        g_array_index(page->passage_rows, int, i + 1) = (int)page->rows->len;
    }
}

void page_lay_out(Page *page, Layout layout)
{
    page->layout = layout;
    for (int i = 0; i < (int)page->passage_lines->len; i++)
        lay_out_passage(page, i);
    gather_rows(page);
}

void page_refresh(Page *page, int passage)
{
    if (page->layout.width == 0)
        return;
    lay_out_passage(page, passage);
    gather_rows(page);
}

int page_row_of(const Page *page, int passage)
{
    return g_array_index(page->passage_rows, int, MAX(passage, 0));
}

int page_passage_at(const Page *page, int row)
{
    int passage = (int)page->passage_lines->len - 1;
    while (passage > 0 && page_row_of(page, passage) > row)
        passage--;
    return passage;
}

void page_add_answers(const Page *page, StyledText *out)
{
    static const char title[] = "## Answers";
    for (int i = 0; i < (int)page->passage_lines->len; i++) {
        const Question *question = document_passage(page->document, i)->question;
        if (!question)
            continue;
        if (question->number == 1) {
            cmark_node *heading = markdown_parse(title, sizeof title - 1);
            markdown_add_blocks(out, cmark_node_first_child(heading), NULL, page->layout);
            cmark_node_free(heading);
        }
        styled_add_line(out);
        widget_add_answer(out, question, page->layout);
    }
}

static gunichar folded(const char *text)
{
    return (guchar)*text < 0x80 ? (gunichar)g_ascii_tolower(*text)
                                : g_unichar_tolower(g_utf8_get_char(text));
}

/* Where a wrapped row's words begin, after any indentation and frame. */
static const char *row_words(const Page *page, int row)
{
    const char *at = styled_line(page->rows, row)->text->str;
    while (*at && g_utf8_strchr(" │┃|", -1, g_utf8_get_char(at)))
        at = g_utf8_next_char(at);
    return at;
}

bool page_matches(const Page *page, Spot start, const char *query, Spot *end)
{
    int row = start.row;
    const char *at = styled_line(page->rows, row)->text->str + start.offset;
    if (!*at || !*query)
        return false;
    for (; *query; query = g_utf8_next_char(query)) {
        if (!*at && row + 1 < (int)page->rows->len) {
            at = row_words(page, ++row);
            if (*query == ' ')
                continue;
        }
        if (folded(at) != folded(query))
            return false;
        at = g_utf8_next_char(at);
    }
    *end = (Spot){row, (int)(at - styled_line(page->rows, row)->text->str)};
    return true;
}

bool page_find(const Page *page, Spot *spot, int direction, const char *query)
{
    int count = (int)page->rows->len;
    gunichar first = folded(query);
    for (int step = 0; step <= count && count > 0; step++) {
        int row = (spot->row + direction * step + count) % count;
        const char *text = styled_line(page->rows, row)->text->str;
        int found = -1;
        for (const char *at = text; *at && (found < 0 || direction < 0);
             at = g_utf8_next_char(at)) {
            Spot here = {row, (int)(at - text)};
            Spot end;
            bool is_beyond = step > 0 || (here.offset - spot->offset) * direction > 0;
            if (is_beyond && folded(at) == first && page_matches(page, here, query, &end))
                found = here.offset;
        }
        if (found >= 0) {
            *spot = (Spot){row, found};
            return true;
        }
    }
    return false;
}
