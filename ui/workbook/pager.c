#include "ui/workbook/pager.h"

#include "ui/workbook/dialogs.h"

enum { WIDEST_TEXT = 96, SHIFT_STEP = 16 };

const Keymap page_keys = {
    "The page",
    (const Binding[]){
        {ACT_NEXT, {K_TAB}, "Next link, question, input or lab"},
        {ACT_PREVIOUS, {K_SHIFT | K_TAB}, "Previous one"},
        {ACT_ACCEPT, {K_ENTER}, "Follow the link, open the lab or give the number typed"},
        {ACT_PICK, {'a', 'b', 'c', 'd', 'e', 'f'}, "Answer the question in view"},
        {ACT_REVEAL, {'!'}, "Show its answer, after a wrong one"},
        {ACT_RIGHT, {K_RIGHT}, "Raise a calculator's input, or scroll a wide table"},
        {ACT_LEFT, {K_LEFT}, "Lower it, or scroll back"},
        {ACT_NEXT_HEADING, {'}'}, "Next heading"},
        {ACT_PREVIOUS_HEADING, {'{'}, "Previous heading"},
        {ACT_FIND, {'/', K_CTRL | 'f'}, "Find in this page"},
        {ACT_FIND_NEXT, {'n', K_F(3)}, "Next match"},
        {ACT_FIND_PREVIOUS, {'N', K_SHIFT | K_F(3)}, "Previous match"},
        {ACT_CLOSE, {K_ESCAPE}, "Drop the matches and the chosen link"},
        {0},
    },
};

Pager *pager_new(App *app, Document *document, Subject subject, const char *id)
{
    if (document->problems->len > 0)
        app_say(app, STYLE_WARNING, "%s", (char *)document->problems->pdata[0]);
    Pager *pager = g_new(Pager, 1);
    *pager = (Pager){app,         page_new(document, app->workspace), subject, id, styled_new(),
                     WIDEST_TEXT, .query = g_string_new(NULL)};
    focus_restore_answers(pager);
    return pager;
}

void pager_free(Pager *pager)
{
    if (!pager)
        return;
    page_free(pager->page);
    g_ptr_array_unref(pager->ending);
    g_string_free(pager->query, TRUE);
    g_free(pager);
}

int pager_row_count(const Pager *pager)
{
    return (int)(pager->page->rows->len + pager->ending->len);
}

bool pager_at_end(const Pager *pager)
{
    return pager->top + pager->area.height >= pager_row_count(pager);
}

static void scroll_to(Pager *pager, int top)
{
    pager->top = scrolled(top, ACT_NONE, pager->area.height, pager_row_count(pager));
    pager->passage = page_passage_at(pager->page, pager->top);
    pager->rows = pager->top - page_row_of(pager->page, pager->passage);
}

static void go_to_passage(Pager *pager)
{
    int start = page_row_of(pager->page, pager->passage);
    int last = MAX(page_row_of(pager->page, pager->passage + 1) - 1, start);
    pager->top = scrolled(MIN(start + pager->rows, last), ACT_NONE, pager->area.height,
                          pager_row_count(pager));
}

void pager_go_to(Pager *pager, int passage, int rows)
{
    pager->passage = passage;
    pager->rows = rows;
    go_to_passage(pager);
}

void pager_reveal(Pager *pager, int first, int end)
{
    scroll_to(pager, MIN(MAX(pager->top, end - pager->area.height), first));
}

/* How far the passage at `row` sticks out on the right. */
static int overflow_at(const Pager *pager, int row)
{
    const Page *page = pager->page;
    if (row >= (int)page->rows->len)
        return 0;
    const StyledText *passage = g_ptr_array_index(page->passage_lines, page_passage_at(page, row));
    return MAX(styled_width(passage) - pager->area.width, 0);
}

static int overflow_in_view(const Pager *pager)
{
    int widest = 0;
    for (int row = pager->top; row < pager->top + pager->area.height; row++)
        widest = MAX(widest, overflow_at(pager, row));
    return widest;
}

static int shift_at(const Pager *pager, int row)
{
    return pager->shift > 0 ? MIN(pager->shift, overflow_at(pager, row)) : 0;
}

static void mark_match(const Pager *pager, StyledText *shown, Spot start, Spot end)
{
    bool current = start.row == pager->match.row && start.offset == pager->match.offset;
    for (int row = start.row; row <= end.row && row - pager->top < (int)shown->len; row++) {
        Line *line = styled_line(shown, row - pager->top);
        line_mark(line, row == start.row ? line_column_of(line, (size_t)start.offset) : 0,
                  row == end.row ? line_column_of(line, (size_t)end.offset) : line->width,
                  current ? STYLE_REVERSE | STYLE_BOLD : STYLE_SELECTED | STYLE_UNDERLINE);
    }
}

static void mark_matches(const Pager *pager, StyledText *shown)
{
    const StyledText *rows = pager->page->rows;
    for (int row = pager->top; row < MIN(pager->top + (int)shown->len, (int)rows->len); row++) {
        const char *text = styled_line(rows, row)->text->str;
        for (const char *at = text; *at; at = g_utf8_next_char(at)) {
            Spot start = {row, (int)(at - text)};
            Spot end;
            if (page_matches(pager->page, start, pager->query->str, &end))
                mark_match(pager, shown, start, end);
        }
    }
}

static StyledText *rows_in_view(const Pager *pager)
{
    const Page *page = pager->page;
    int link = document_target(page->document, page->focus)->kind == TARGET_LINK ? page->focus : 0;
    StyledText *shown = styled_new();
    int count = (int)page->rows->len;
    for (int row = pager->top; row < MIN(pager->top + pager->area.height, pager_row_count(pager));
         row++) {
        Line *line = styled_add_line(shown);
        line_append(line, row < count ? styled_line(page->rows, row)
                                      : styled_line(pager->ending, row - count));
        for (guint i = 0; link && i < line->spans->len; i++)
            if (g_array_index(line->spans, Span, i).target == link)
                g_array_index(line->spans, Span, i).style |= STYLE_SELECTED | STYLE_BOLD;
    }
    if (pager->query->len > 0)
        mark_matches(pager, shown);
    return shown;
}

static bool find(Pager *pager, int direction)
{
    const StyledText *rows = pager->page->rows;
    Spot spot = pager->match;
    if (spot.row < pager->top || spot.row >= MIN(pager->top + pager->area.height, (int)rows->len))
        spot = (Spot){MIN(pager->top, MAX((int)rows->len - 1, 0)), -1};
    else if (direction == 0)
        spot.offset--;
    if (!page_find(pager->page, &spot, direction < 0 ? -1 : 1, pager->query->str))
        return false;
    pager->match = spot;
    if (spot.row < pager->top || spot.row >= pager->top + pager->area.height - 1)
        scroll_to(pager, spot.row - pager->area.height / 3);
    int column = line_column_of(styled_line(rows, spot.row), (size_t)spot.offset);
    pager->shift = MAX(column - pager->area.width / 2, 0);
    return true;
}

void pager_find_from(Pager *pager, int line, const char *query)
{
    pager_go_to(pager, document_find_line(pager->page->document, line), 0);
    g_string_assign(pager->query, query);
    pager->match.row = -1;
    pager->must_find = true;
}

static void fit(Pager *pager, Rect area)
{
    Rect text =
        rect_inset(area, MAX((area.width - pager->widest + 1) / 2, area.width < 60 ? 1 : 2), 0);
    pager->area = text;
    if (text.width != pager->page->layout.width) {
        page_lay_out(pager->page, (Layout){text.width, .interactive = true});
        pager->match = (Spot){-1, 0};
    }
    go_to_passage(pager);
    if (pager->must_find)
        find(pager, 0);
    pager->must_find = false;
}

void pager_draw(Pager *pager, Rect area)
{
    fit(pager, area);
    Rect text = pager->area;
    focus_update(pager);
    pager->shift = pager->shift > 0 ? MIN(pager->shift, overflow_in_view(pager)) : 0;

    g_autoptr(StyledText) shown = rows_in_view(pager);
    for (int i = 0; i < (int)shown->len; i++) {
        const Line *whole = styled_line(shown, i);
        int shift = shift_at(pager, pager->top + i);
        g_autoptr(Line) line = line_new();
        line_add(line, STYLE_ACCENT | STYLE_BOLD, shift > 0 && whole->width > 0 ? "‹" : " ");
        line_append_columns(line, whole, shift, text.width);
        if (whole->width > shift + text.width)
            line_add(line, STYLE_ACCENT | STYLE_BOLD, "›");
        screen_draw_line((Rect){text.x - 1, text.y + i, text.width + 2, 1}, line, STYLE_PLAIN);
    }
    if (text.width + 2 < area.width)
        draw_scroll_bar(area, pager->top, pager_row_count(pager));
}

void pager_add_hints(const Pager *pager, Chrome *chrome)
{
    if (pager->query->len > 0)
        chrome_hint(chrome, ACT_FIND_NEXT, "next match");
    if (overflow_in_view(pager) > pager->shift)
        chrome_hint(chrome, ACT_RIGHT, "scroll sideways");
    if (!pager_at_end(pager))
        chrome_hint(chrome, ACT_PAGE_DOWN, "read on");
    focus_add_hints(pager, chrome);
}

static bool find_from_prompt(void *pager, int direction)
{
    return find(pager, direction);
}

static void find_again(Pager *pager, int direction)
{
    if (pager->query->len == 0)
        find_prompt_open(pager->app, pager->query, find_from_prompt, pager);
    else if (!find(pager, direction))
        app_say(pager->app, STYLE_PLAIN, "\"%s\" is not on this page. S searches the whole book.",
                pager->query->str);
}

static void step_heading(Pager *pager, int direction)
{
    const Document *document = pager->page->document;
    int passage = page_passage_at(pager->page, pager->top + MIN(direction, 0)) + MAX(direction, 0);
    for (; passage >= 0 && passage < (int)document->passages->len; passage += direction) {
        if (document_passage(document, passage)->level > 0) {
            scroll_to(pager, page_row_of(pager->page, passage));
            return;
        }
    }
}

static bool shift_sideways(Pager *pager, int direction)
{
    int overflow = overflow_in_view(pager);
    if (overflow == 0 ||
        (pager->chosen && focus_act(pager, direction > 0 ? ACT_RIGHT : ACT_LEFT, 0)))
        return overflow > 0;
    pager->shift = CLAMP(pager->shift + direction * SHIFT_STEP, 0, overflow);
    return true;
}

static bool drop_marks(Pager *pager)
{
    bool had_any = pager->query->len > 0 || pager->page->typed->len > 0;
    g_string_truncate(pager->query, 0);
    return focus_act(pager, ACT_CLOSE, 0) || had_any;
}

bool pager_act(Pager *pager, Action action, Key key)
{
    focus_update(pager);
    switch (action) {
    case ACT_UP:
    case ACT_DOWN:
    case ACT_PAGE_UP:
    case ACT_PAGE_DOWN:
    case ACT_TOP:
    case ACT_BOTTOM:
        scroll_to(pager, scrolled(pager->top, action, pager->area.height, pager_row_count(pager)));
        return true;
    case ACT_LEFT:
    case ACT_RIGHT:
        return shift_sideways(pager, action == ACT_RIGHT ? 1 : -1) || focus_act(pager, action, key);
    case ACT_NEXT_HEADING: step_heading(pager, 1); return true;
    case ACT_PREVIOUS_HEADING: step_heading(pager, -1); return true;
    case ACT_FIND: find_prompt_open(pager->app, pager->query, find_from_prompt, pager); return true;
    case ACT_FIND_NEXT: find_again(pager, 1); return true;
    case ACT_FIND_PREVIOUS: find_again(pager, -1); return true;
    case ACT_CLOSE: return drop_marks(pager);
    default: return focus_act(pager, action, key);
    }
}

bool pager_input(Pager *pager, const Event *event)
{
    focus_update(pager);
    int row = pager->top + event->y - pager->area.y;
    if (event->kind == EVENT_WHEEL)
        scroll_to(pager, pager->top + event->lines);
    else if (event->kind != EVENT_CLICK)
        return focus_type(pager, event);
    else if (rect_holds(pager->area, event->x, event->y) && row < (int)pager->page->rows->len)
        focus_click(pager, styled_line(pager->page->rows, row),
                    event->x - pager->area.x + shift_at(pager, row));
    return true;
}
