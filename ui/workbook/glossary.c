/* Looking up terms in glossary.md, where each "##" heading is followed by its definition. */
#include "engine/base/error.h"
#include "ui/workbook/dialogs.h"
#include "ui/workbook/navigate.h"

typedef struct {
    App *app;
    Document *document;
    int term; /* the passage of the one that a popup shows */
} Glossary;

static Glossary *read_glossary(App *app)
{
    GError *error = NULL;
    g_autofree char *path = course_content_file(app->course, "glossary.md");
    Document *document = path ? document_open(app->course, path, &error) : NULL;
    if (!path)
        error_set(&error, ERROR_USAGE, "This course has no glossary.");
    if (!app_report(app, error))
        return NULL;
    Glossary *glossary = g_new(Glossary, 1);
    *glossary = (Glossary){app, document, 0};
    return glossary;
}

static void free_glossary(void *glossary)
{
    document_free(((Glossary *)glossary)->document);
    g_free(glossary);
}

static int add_definition(void *context, int item, StyledText *out, int width)
{
    const Glossary *glossary = context;
    cmark_node *first = cmark_node_next(document_passage(glossary->document, item - 1)->node);
    cmark_node *end = first;
    while (end && cmark_node_get_type(end) != CMARK_NODE_HEADING)
        end = cmark_node_next(end);
    markdown_add_blocks(out, first, end, (Layout){.width = width});
    return 0;
}

static int build_popup(void *glossary, StyledText *out, int width)
{
    return add_definition(glossary, ((Glossary *)glossary)->term + 1, out, width);
}

/* Takes the glossary. */
static void show_term(Glossary *glossary, int term)
{
    glossary->term = term;
    popup_open(glossary->app,
               &(Popup){document_passage(glossary->document, term)->title, build_popup,
                        .context = glossary, .free_context = free_glossary});
}

/* Terms that start with the query come before those that only contain it. */
static int list_terms(void *context, const char *query, StyledText *out, G_GNUC_UNUSED int width)
{
    const Document *document = ((Glossary *)context)->document;
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < (int)document->passages->len; i++) {
            const Passage *passage = document_passage(document, i);
            int offset = passage->level == 2 ? picker_match(passage->title, query) : -1;
            bool starts = offset == 0 || (offset > 0 && passage->title[offset - 1] == '(');
            if (offset < 0 || starts != (pass == 0))
                continue;
            Line *line = styled_add_line(out);
            line_add(line, STYLE_PLAIN, passage->title);
            line->target = i + 1;
        }
    }
    return 0;
}

static void choose_term(void *context, int item)
{
    const Glossary *glossary = context;
    glossary_show(glossary->app, document_passage(glossary->document, item - 1)->anchor);
}

void glossary_open(App *app)
{
    Glossary *glossary = read_glossary(app);
    if (glossary)
        picker_open(app, &(Picker){"Glossary", "type a term", "show in full", list_terms,
                                   add_definition, choose_term, glossary, free_glossary});
}

void glossary_show(App *app, const char *anchor)
{
    Glossary *glossary = read_glossary(app);
    if (!glossary)
        return;
    int term = anchor ? document_find_anchor(glossary->document, anchor) : -1;
    if (term >= 0) {
        show_term(glossary, term);
    } else {
        free_glossary(glossary);
        glossary_open(app);
    }
}
