/* The view of a chapter: its page, and on a wide terminal the outline beside it. */
#include "ui/workbook/navigate.h"
#include "ui/workbook/outline.h"
#include "ui/workbook/pager.h"

enum { SIDEBAR_WIDTH = 36, ROOM_FOR_SIDEBAR = SIDEBAR_WIDTH + 82 };

typedef struct {
    View view;
    const Chapter *chapter;
    Pager *pager;
    bool was_read;   /* to its end, since it was opened */
    GArray *outline; /* OutlineEntry */
    Line *summary;
    Rect sidebar;
    int sidebar_top;
} Reader;

static Place place(const View *view)
{
    const Reader *self = (const Reader *)view;
    const Pager *pager = self->pager;
    int line =
        pager->passage < 0 ? 0 : document_passage(pager->page->document, pager->passage)->line;
    return (Place){self->chapter, line, pager->rows, NULL};
}

static void add_keys(G_GNUC_UNUSED const View *view, Keys *keys)
{
    keys_add(keys, &page_keys);
    keys_add(keys, &book_keys);
    keys_add(keys, &scrolling_keys);
}

static void draw_sidebar(Reader *self, Rect area)
{
    screen_draw_column((Rect){area.x + area.width - 1, area.y, 1, area.height}, STYLE_BORDER, "│");
    area.width--;
    int total = (int)self->outline->len;
    int current = outline_find(self->outline, place(&self->view));
    self->sidebar = area;
    self->sidebar_top = scrolled(current - area.height / 2, ACT_NONE, area.height, total);
    for (int i = self->sidebar_top; i < total && area.height > 0; i++) {
        const OutlineEntry *entry = &g_array_index(self->outline, OutlineEntry, i);
        bool is_open = entry->depth > 1 || entry->place.chapter == self->chapter;
        Style style = !is_open ? STYLE_MUTED : entry->depth == 1 ? STYLE_BOLD : STYLE_PLAIN;
        g_autoptr(Line) line = line_new();
        line_add(line, STYLE_ACCENT, i == current ? "▌" : " ");
        /* Here a blank row is enough to set the parts off. */
        if (entry->depth > 0)
            outline_draw_entry(line, entry, i == current ? STYLE_HEADING : style, area.width - 2);
        screen_draw_line(rect_take_top(&area, 1), line, STYLE_PLAIN);
    }
}

static void describe(const Reader *self, Chrome *chrome)
{
    const App *app = self->view.app;
    const Pager *pager = self->pager;
    const Document *document = pager->page->document;
    int heading = document_heading_of(document, pager->passage);
    chrome->title->target = ACT_OUTLINE;
    line_add(chrome->title, STYLE_TITLE, " Warpbook  ");
    line_add(chrome->title, STYLE_BOLD, self->chapter->title);
    if (heading >= 0 && document_passage(document, heading)->level > 1)
        line_addf(chrome->title, STYLE_MUTED, " › %s", document_passage(document, heading)->title);
    int total = MAX(pager_row_count(pager), 1);
    line_addf(chrome->status, STYLE_MUTED, "  %d%%  ",
              100 * MIN(pager->top + pager->area.height, total) / total);
    line_append(chrome->status, self->summary);
    line_add(chrome->status, STYLE_PLAIN, " ");

    if (pager_at_end(pager) && chapter_beside(app->course, self->chapter, 1))
        chrome_hint(chrome, ACT_NEXT_CHAPTER, "next chapter");
    pager_add_hints(pager, chrome);
    if (app->back->len > 0)
        chrome_hint(chrome, ACT_BACK, "back");
    chrome_hint(chrome, ACT_OUTLINE, "outline");
    chrome_hint(chrome, ACT_NEXT, "links");
    chrome_hint(chrome, ACT_QUIT, "quit");
    chrome_hint(chrome, ACT_FIND, "find");
    chrome_hint(chrome, ACT_NEXT_LAB, "next lab");
    chrome_hint(chrome, ACT_GLOSSARY, "glossary");
    chrome_hint(chrome, ACT_SEARCH_BOOK, "search the book");
}

static void draw(View *view, Rect area, Chrome *chrome)
{
    Reader *self = (Reader *)view;
    Rect sidebar = rect_take_left(&area, area.width >= ROOM_FOR_SIDEBAR ? SIDEBAR_WIDTH : 0);
    pager_draw(self->pager, area);
    self->sidebar = sidebar;
    if (sidebar.width > 0)
        draw_sidebar(self, sidebar);
    describe(self, chrome);
}

static void read_progress(Reader *self)
{
    g_clear_pointer(&self->outline, g_array_unref);
    self->outline = outline_build(self->view.app, self->chapter, self->pager->page->document);
}

static bool has_just_been_read(const Reader *self)
{
    return !self->was_read && self->pager->area.height > 0 && pager_at_end(self->pager);
}

static void watch(const View *view, G_GNUC_UNUSED int descriptors[MOST_WATCHED], int *wait)
{
    if (has_just_been_read((const Reader *)view))
        *wait = 0;
}

static bool wake(View *view)
{
    Reader *self = (Reader *)view;
    if (!has_just_been_read(self))
        return false;
    self->was_read = true;
    GError *error = NULL;
    workspace_record_read(view->app->workspace, self->chapter, &error);
    app_report(view->app, error);
    read_progress(self);
    return true;
}

static void leave(View *view)
{
    wake(view);
}

static bool act(View *view, Action action, Key key)
{
    return pager_act(((Reader *)view)->pager, action, key);
}

static bool input(View *view, const Event *event)
{
    Reader *self = (Reader *)view;
    if (event->kind != EVENT_CLICK || !rect_holds(self->sidebar, event->x, event->y))
        return pager_input(self->pager, event);
    int index = self->sidebar_top + event->y - self->sidebar.y;
    if (index < (int)self->outline->len)
        outline_go(view->app, &g_array_index(self->outline, OutlineEntry, index));
    return true;
}

static void find(View *view, int line, const char *query)
{
    pager_find_from(((Reader *)view)->pager, line, query);
}

static void free_reader(View *view)
{
    Reader *self = (Reader *)view;
    pager_free(self->pager);
    g_array_unref(self->outline);
    line_free(self->summary);
    g_free(self);
}

static void add_ending(Reader *self)
{
    const Chapter *next = chapter_beside(self->view.app->course, self->chapter, 1);
    g_autofree char *key = view_key_name(&self->view, next ? ACT_NEXT_CHAPTER : ACT_OUTLINE);
    Line *line = styled_add_line(self->pager->ending);
    if (next)
        line_add_stressed(line, STYLE_MUTED, STYLE_ACCENT | STYLE_BOLD,
                          "Press {%s} for the next chapter: {%s}", key, next->title);
    else
        line_add_stressed(line, STYLE_MUTED, STYLE_ACCENT | STYLE_BOLD,
                          "Press {%s} to see your progress. This is the end of the book.", key);
    styled_add_line(self->pager->ending);
}

View *reader_new(App *app, Place where, GError **error)
{
    static const ViewClass class = {add_keys, draw, act,   free_reader, input,
                                    watch,    wake, place, leave,       find};
    Document *document = document_open(app->course, where.chapter->path, error);
    if (!document)
        return NULL;
    Pager *pager = pager_new(app, document, SUBJECT_CHAPTER, where.chapter->id);
    pager->has_history = true;
    pager_go_to(pager, document_find_line(document, where.line), where.rows);
    Reader *self = g_new(Reader, 1);
    *self = (Reader){{&class, .app = app}, where.chapter, pager, .summary = line_new()};
    read_progress(self);
    outline_add_summary(self->summary, app);
    add_ending(self);
    return &self->view;
}
