/* The cursor and the selection. */
#include "ui/editor/editor.h"

Editor *editor_new(const char *text)
{
    Editor *editor = g_new(Editor, 1);
    *editor = (Editor){.draft = draft_new(text),
                       .goal_column = -1,
                       .query = g_string_new(NULL),
                       .height = 1,
                       .width = G_MAXSHORT,
                       .follows_cursor = true};
    return editor;
}

void editor_free(Editor *editor)
{
    if (!editor)
        return;
    draft_free(editor->draft);
    g_string_free(editor->query, TRUE);
    g_free(editor);
}

int editor_line(const Editor *editor)
{
    return draft_line_of(editor->draft, editor->cursor);
}

bool editor_has_selection(const Editor *editor)
{
    return editor->anchor != editor->cursor;
}

int editor_selection_start(const Editor *editor)
{
    return MIN(editor->anchor, editor->cursor);
}

int editor_selection_end(const Editor *editor)
{
    return MAX(editor->anchor, editor->cursor);
}

void editor_place(Editor *editor, int anchor, int cursor)
{
    /* An edit can bring stray bytes together, so that they make a character. */
    editor->anchor = draft_character_start(editor->draft, anchor);
    editor->cursor = draft_character_start(editor->draft, cursor);
    editor->goal_column = -1;
    editor->follows_cursor = true;
}

void editor_move_to(Editor *editor, int offset, bool selecting)
{
    draft_end_step(editor->draft);
    editor_place(editor, selecting ? editor->anchor : offset, offset);
}

static int rows_moved(const Editor *editor, Motion motion)
{
    int page = MAX(editor->height - 1, 1);
    switch (motion) {
    case MOVE_UP: return -1;
    case MOVE_DOWN: return 1;
    case MOVE_PAGE_UP: return -page;
    case MOVE_PAGE_DOWN: return page;
    default: return 0;
    }
}

static int goal_column(const Editor *editor, Row *row)
{
    int x;
    *row = rows_place_of(editor->draft, editor->cursor, editor->width, &x);
    return editor->goal_column >= 0 ? editor->goal_column : x;
}

static int offset_below(const Editor *editor, int rows)
{
    Row row;
    int x = goal_column(editor, &row);
    row = rows_step(editor->draft, row, rows, editor->width);
    return rows_offset_at(editor->draft, row, x, editor->width);
}

int editor_destination(const Editor *editor, Motion motion)
{
    const Draft *draft = editor->draft;
    int line = editor_line(editor);
    int text = draft_line_text(draft, line);
    switch (motion) {
    case MOVE_LEFT: return draft_previous(draft, editor->cursor);
    case MOVE_RIGHT: return draft_next(draft, editor->cursor);
    case MOVE_WORD_LEFT: return draft_previous_word(draft, editor->cursor);
    case MOVE_WORD_RIGHT: return draft_next_word(draft, editor->cursor);
    case MOVE_LINE_START: return editor->cursor == text ? draft_line_start(draft, line) : text;
    case MOVE_LINE_END: return draft_line_end(draft, line);
    case MOVE_TOP: return 0;
    case MOVE_BOTTOM: return draft_length(draft);
    default: return offset_below(editor, rows_moved(editor, motion));
    }
}

void editor_move(Editor *editor, Motion motion, bool selecting)
{
    int rows = rows_moved(editor, motion);
    Row row;
    int goal = rows != 0 ? goal_column(editor, &row) : -1;
    int offset = editor_destination(editor, motion);
    if (editor_has_selection(editor) && !selecting && (motion == MOVE_LEFT || motion == MOVE_RIGHT))
        offset =
            motion == MOVE_LEFT ? editor_selection_start(editor) : editor_selection_end(editor);
    if (motion == MOVE_PAGE_UP || motion == MOVE_PAGE_DOWN)
        editor_scroll(editor, rows);
    editor_move_to(editor, offset, selecting);
    editor->goal_column = goal;
}

void editor_go_to_line(Editor *editor, int line, int column)
{
    const Draft *draft = editor->draft;
    line = CLAMP(line, 1, draft_line_count(draft)) - 1;
    int offset = column > 0 ? draft_line_start(draft, line) : draft_line_text(draft, line);
    for (; column > 1 && offset < draft_line_end(draft, line); column--)
        offset = draft_next(draft, offset);
    editor_move_to(editor, offset, false);
}

void editor_select_all(Editor *editor)
{
    editor_move(editor, MOVE_TOP, false);
    editor_move(editor, MOVE_BOTTOM, true);
}

void editor_select_word(Editor *editor)
{
    editor_move_to(editor, editor_destination(editor, MOVE_WORD_RIGHT), false);
    editor_move_to(editor, editor_destination(editor, MOVE_WORD_LEFT), false);
    editor_move(editor, MOVE_WORD_RIGHT, true);
}

bool editor_find(Editor *editor, int direction)
{
    int found = draft_find(editor->draft, editor_selection_start(editor) + direction,
                           direction < 0 ? -1 : 1, editor->query->str);
    editor_move_to(editor, found >= 0 ? found : editor_selection_start(editor), false);
    if (found >= 0)
        editor_move_to(editor, found + (int)editor->query->len, true);
    return found >= 0;
}
