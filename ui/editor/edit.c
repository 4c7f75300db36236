/* Commands that change the text. A run of typing or of erasing is one undo step, up to a word's
 * end. */
#include "ui/editor/editor.h"

#include "engine/styled/glyph.h"

#include <string.h>

static void replace(Editor *editor, int from, int to, const char *text)
{
    draft_replace(editor->draft, from, to, text);
    int end = from + (int)strlen(text);
    editor_place(editor, end, end);
}

static void replace_as_step(Editor *editor, int from, int to, const char *text)
{
    draft_end_step(editor->draft);
    replace(editor, from, to, text);
    draft_end_step(editor->draft);
}

static void continue_step(Editor *editor, bool erasing)
{
    if (editor->erasing != erasing)
        draft_end_step(editor->draft);
    editor->erasing = erasing;
}

static void find_clip(const Editor *editor, int *from, int *to)
{
    const Draft *draft = editor->draft;
    int line = editor_line(editor);
    bool selected = editor_has_selection(editor);
    *from = selected ? editor_selection_start(editor) : draft_line_start(draft, line);
    *to = selected ? editor_selection_end(editor) : draft_next(draft, draft_line_end(draft, line));
}

char *editor_copy(const Editor *editor)
{
    int from;
    int to;
    find_clip(editor, &from, &to);
    return g_strndup(editor->draft->text->str + from, (gsize)(to - from));
}

char *editor_cut(Editor *editor)
{
    char *text = editor_copy(editor);
    int from;
    int to;
    find_clip(editor, &from, &to);
    replace_as_step(editor, from, to, "");
    return text;
}

void editor_paste(Editor *editor, const char *text)
{
    replace_as_step(editor, editor_selection_start(editor), editor_selection_end(editor), text);
}

static char *indentation_of(const Draft *draft, int line)
{
    int start = draft_line_start(draft, line);
    return g_strndup(draft->text->str + start, (gsize)(draft_line_text(draft, line) - start));
}

/* Indents the cursor's blank line like the line that holds the brace about to be closed. */
static void align_with_open_brace(Editor *editor)
{
    const Draft *draft = editor->draft;
    int depth = 1;
    for (int at = editor->cursor - 1; at >= 0; at--) {
        depth += (draft->text->str[at] == '}') - (draft->text->str[at] == '{');
        if (depth == 0) {
            g_autofree char *indentation = indentation_of(draft, draft_line_of(draft, at));
            replace(editor, draft_line_start(draft, editor_line(editor)), editor->cursor,
                    indentation);
            return;
        }
    }
}

void editor_type(Editor *editor, gunichar character)
{
    continue_step(editor, false);
    replace(editor, editor_selection_start(editor), editor_selection_end(editor), "");
    if (character == '}' && editor->cursor == draft_line_text(editor->draft, editor_line(editor)))
        align_with_open_brace(editor);
    char text[8] = {0};
    g_unichar_to_utf8(character, text);
    replace(editor, editor->cursor, editor->cursor, text);
    if (character == ' ')
        draft_end_step(editor->draft);
}

void editor_break_line(Editor *editor)
{
    const Draft *draft = editor->draft;
    const char *text = draft->text->str;
    int from = editor_selection_start(editor);
    int line = draft_line_of(draft, from);
    int start = draft_line_start(draft, line);
    g_autofree char *indentation = indentation_of(draft, line);
    int to = editor_selection_end(editor) + (int)strspn(text + editor_selection_end(editor), " \t");
    while (from > start && (text[from - 1] == ' ' || text[from - 1] == '\t'))
        from--;
    bool opens = from > start && text[from - 1] == '{';
    bool closes = opens && text[to] == '}';
    g_autofree char *inner = g_strdup_printf("\n%s%*s", indentation, opens ? TAB_COLUMNS : 0, "");
    g_autofree char *all = g_strconcat(inner, closes ? "\n" : NULL, indentation, NULL);
    replace_as_step(editor, from, to, all);
    editor_move_to(editor, from + (int)strlen(inner), false);
}

void editor_drop_indentation(Editor *editor)
{
    int line = editor_line(editor);
    if (!editor_has_selection(editor) && editor->cursor == draft_line_text(editor->draft, line))
        replace(editor, draft_line_start(editor->draft, line), editor->cursor, "");
}

/* Where erasing leftwards stops: inside an indentation of spaces, at the last tab stop. */
static int erase_stop(const Editor *editor)
{
    int start = draft_line_start(editor->draft, editor_line(editor));
    int column = editor->cursor - start;
    if (column == 0 || (int)strspn(editor->draft->text->str + start, " ") < column)
        return editor_destination(editor, MOVE_LEFT);
    return start + (column - 1) / TAB_COLUMNS * TAB_COLUMNS;
}

void editor_erase(Editor *editor, Motion motion)
{
    continue_step(editor, true);
    if (!editor_has_selection(editor))
        editor->anchor =
            motion == MOVE_LEFT ? erase_stop(editor) : editor_destination(editor, motion);
    replace(editor, editor_selection_start(editor), editor_selection_end(editor), "");
}

static int shifted(int offset, int from, int removed, int inserted)
{
    return offset <= from ? offset : MAX(offset - removed, from) + inserted;
}

/* Changes part of a line, and keeps the selection on the same text. */
static void adjust(Editor *editor, int from, int removed, const char *text)
{
    int inserted = (int)strlen(text);
    draft_replace(editor->draft, from, from + removed, text);
    editor_place(editor, shifted(editor->anchor, from, removed, inserted),
                 shifted(editor->cursor, from, removed, inserted));
}

static int last_selected_line(const Editor *editor)
{
    return draft_line_of(editor->draft,
                         MAX(editor_selection_end(editor) - 1, editor_selection_start(editor)));
}

static bool is_blank(const Draft *draft, int line)
{
    return draft_line_text(draft, line) == draft_line_end(draft, line);
}

void editor_indent(Editor *editor, int direction)
{
    Draft *draft = editor->draft;
    g_autofree char *stop = g_strnfill(TAB_COLUMNS, ' ');
    if (direction > 0 && !editor_has_selection(editor)) {
        editor_paste(editor, stop + draft_column_of(draft, editor->cursor) % TAB_COLUMNS);
        return;
    }
    draft_end_step(draft);
    int last = last_selected_line(editor);
    for (int line = draft_line_of(draft, editor_selection_start(editor)); line <= last; line++) {
        int start = draft_line_start(draft, line);
        const char *text = draft->text->str + start;
        if (direction < 0)
            adjust(editor, start, *text == '\t' ? 1 : MIN((int)strspn(text, " "), TAB_COLUMNS), "");
        else if (!is_blank(draft, line))
            adjust(editor, start, 0, stop);
    }
    draft_end_step(draft);
}

void editor_toggle_comment(Editor *editor)
{
    Draft *draft = editor->draft;
    int first = draft_line_of(draft, editor_selection_start(editor));
    int last = last_selected_line(editor);
    bool commented = true;
    for (int line = first; line <= last; line++)
        commented &=
            is_blank(draft, line) || draft_matches(draft, draft_line_text(draft, line), "//");
    draft_end_step(draft);
    for (int line = first; line <= last; line++) {
        int at = draft_line_text(draft, line);
        if (is_blank(draft, line))
            continue;
        if (commented)
            adjust(editor, at, draft_matches(draft, at, "// ") ? 3 : 2, "");
        else
            adjust(editor, at, 0, "// ");
    }
    draft_end_step(draft);
}

static bool continues_character(char byte)
{
    return ((guchar)byte & 0xc0) == 0x80;
}

void editor_set_text(Editor *editor, const char *text)
{
    const char *old = editor->draft->text->str;
    int line = editor_line(editor);
    int from = 0;
    int old_end = draft_length(editor->draft);
    int new_end = (int)strlen(text);
    while (old[from] && old[from] == text[from])
        from++;
    while (from > 0 && continues_character(old[from]))
        from--;
    for (; old_end > from && new_end > from && old[old_end - 1] == text[new_end - 1]; old_end--)
        new_end--;
    for (; continues_character(old[old_end]); old_end++)
        new_end++;
    g_autofree char *changed = g_strndup(text + from, (gsize)(new_end - from));
    replace_as_step(editor, from, old_end, changed);
    editor_go_to_line(editor, line + 1, 0);
}

static bool land(Editor *editor, int offset)
{
    if (offset >= 0)
        editor_place(editor, offset, offset);
    return offset >= 0;
}

bool editor_undo(Editor *editor)
{
    return land(editor, draft_undo(editor->draft));
}

bool editor_redo(Editor *editor)
{
    return land(editor, draft_redo(editor->draft));
}
