/* Searching the whole book: every passage of every chapter and of every lab's task. */
#include "ui/workbook/dialogs.h"
#include "ui/workbook/navigate.h"

#include <string.h>

enum { MOST_RESULTS = 200, BYTES_BEFORE_MATCH = 24 };

typedef struct {
    Place place;
    char *section; /* such as "Memory access › Sectors" */
    char *text;
} Excerpt;

typedef struct {
    App *app;
    GArray *excerpts;
    char *query;
} Search;

static void clear_excerpt(void *excerpt)
{
    g_free(((Excerpt *)excerpt)->section);
    g_free(((Excerpt *)excerpt)->text);
}

static void add_file(Search *search, const char *path, const char *title, Place place)
{
    g_autoptr(Document) document = document_open(search->app->course, path, NULL);
    const char *heading = NULL;
    for (int i = 0; document && i < (int)document->passages->len; i++) {
        const Passage *passage = document_passage(document, i);
        heading = passage->level > 1 ? passage->title : heading;
        place.line = passage->line;
        Excerpt excerpt = {place, g_strjoin(" › ", title, heading, NULL),
                           document_passage_text(document, i)};
        g_array_append_val(search->excerpts, excerpt);
    }
}

static void add_excerpt(Line *line, const char *text, const char *match, size_t length)
{
    const char *start = text;
    if (match - text > BYTES_BEFORE_MATCH) {
        start = g_utf8_prev_char(match - BYTES_BEFORE_MATCH + 1);
        const char *space = memchr(start, ' ', (size_t)(match - start));
        start = space ? space + 1 : start;
    }
    g_autofree char *rest =
        g_utf8_substring(match + length, 0, MIN(g_utf8_strlen(match + length, -1), 120));
    line_add(line, STYLE_MUTED, start > text ? "  …" : "  ");
    line_add_bytes(line, STYLE_PLAIN, start, (size_t)(match - start));
    line_add_bytes(line, STYLE_WARNING | STYLE_BOLD | STYLE_UNDERLINE, match, length);
    line_add(line, STYLE_PLAIN, rest);
}

static int list_results(void *context, const char *query, StyledText *out, G_GNUC_UNUSED int width)
{
    Search *search = context;
    g_free(search->query);
    search->query = g_strdup(query);
    const char *section = NULL;
    int found = 0;
    for (guint i = 0; *query && i < search->excerpts->len; i++) {
        const Excerpt *excerpt = &g_array_index(search->excerpts, Excerpt, i);
        int offset = picker_match(excerpt->text, query);
        if (offset < 0 || ++found > MOST_RESULTS)
            continue;
        if (g_strcmp0(section, excerpt->section) != 0)
            line_add(styled_add_line(out), STYLE_HEADING, excerpt->section);
        section = excerpt->section;
        Line *line = styled_add_line(out);
        add_excerpt(line, excerpt->text, excerpt->text + offset, strlen(query));
        line->target = (int)i + 1;
    }
    if (found > MOST_RESULTS)
        line_addf(styled_add_line(out), STYLE_MUTED, "and %d more", found - MOST_RESULTS);
    return 0;
}

static void go_to_result(void *context, int item)
{
    const Search *search = context;
    Place place = g_array_index(search->excerpts, Excerpt, item - 1).place;
    if (!navigate_to(search->app, place))
        return;
    View *view = app_base(search->app);
    view->class->find(view, place.line, search->query);
}

static void free_search(void *context)
{
    Search *search = context;
    g_array_unref(search->excerpts);
    g_free(search->query);
    g_free(search);
}

void search_open(App *app)
{
    Search *search = g_new(Search, 1);
    *search = (Search){app, g_array_new(FALSE, FALSE, sizeof(Excerpt)), NULL};
    g_array_set_clear_func(search->excerpts, clear_excerpt);
    for (guint i = 0; i < app->course->chapters->len; i++) {
        const Chapter *chapter = app->course->chapters->pdata[i];
        add_file(search, chapter->path, chapter->title, (Place){.chapter = chapter});
        for (guint j = 0; j < chapter->labs->len; j++) {
            const Lab *lab = chapter->labs->pdata[j];
            g_autofree char *path = lab_file(lab, "README.md");
            g_autofree char *title = g_strdup_printf("Lab: %s", lab->title);
            add_file(search, path, title, (Place){.lab = lab});
        }
    }
    picker_open(app, &(Picker){"Search the book", "type a word or a phrase", "go there",
                               list_results, NULL, go_to_result, search, free_search});
}
