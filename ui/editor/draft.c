#include "ui/editor/draft.h"

#include "engine/styled/glyph.h"

#include <string.h>

typedef struct {
    int offset;
    char *removed, *inserted;
    bool starts_step;
} Edit;

static void clear_edit(void *edit)
{
    g_free(((Edit *)edit)->removed);
    g_free(((Edit *)edit)->inserted);
}

static void splice(Draft *draft, int offset, const char *removed, const char *inserted)
{
    GString *text = draft->text;
    g_string_erase(text, offset, (gssize)strlen(removed));
    g_string_insert(text, offset, inserted);
    g_array_set_size(draft->line_starts, (guint)draft_line_of(draft, offset) + 1);
    for (const char *at = text->str + offset; (at = strchr(at, '\n'));) {
        int start = (int)(++at - text->str);
        g_array_append_val(draft->line_starts, start);
    }
    draft->version++;
}

Draft *draft_new(const char *text)
{
    Draft *draft = g_new0(Draft, 1);
    draft->text = g_string_new(NULL);
    draft->line_starts = g_array_new(FALSE, TRUE, sizeof(int));
    g_array_set_size(draft->line_starts, 1);
    draft->edits = g_array_new(FALSE, FALSE, sizeof(Edit));
    g_array_set_clear_func(draft->edits, clear_edit);
    splice(draft, 0, "", text);
    return draft;
}

void draft_free(Draft *draft)
{
    if (!draft)
        return;
    g_string_free(draft->text, TRUE);
    g_array_unref(draft->line_starts);
    g_array_unref(draft->edits);
    g_free(draft);
}

void draft_replace(Draft *draft, int from, int to, const char *text)
{
    g_assert(0 <= from && from <= to && to <= draft_length(draft));
    if (from == to && !*text)
        return;
    Edit edit = {from, g_strndup(draft->text->str + from, (gsize)(to - from)), g_strdup(text),
                 !draft->step_open};
    splice(draft, from, edit.removed, edit.inserted);
    g_array_set_size(draft->edits, draft->applied++);
    g_array_append_val(draft->edits, edit);
    draft->step_open = true;
}

void draft_end_step(Draft *draft)
{
    draft->step_open = false;
}

int draft_undo(Draft *draft)
{
    draft_end_step(draft);
    while (draft->applied > 0) {
        const Edit *edit = &g_array_index(draft->edits, Edit, --draft->applied);
        splice(draft, edit->offset, edit->inserted, edit->removed);
        if (edit->starts_step)
            return edit->offset + (int)strlen(edit->removed);
    }
    return -1;
}

int draft_redo(Draft *draft)
{
    draft_end_step(draft);
    int end = -1;
    for (; draft->applied < draft->edits->len; draft->applied++) {
        const Edit *edit = &g_array_index(draft->edits, Edit, draft->applied);
        if (edit->starts_step && end >= 0)
            break;
        splice(draft, edit->offset, edit->removed, edit->inserted);
        end = edit->offset + (int)strlen(edit->inserted);
    }
    return end;
}

int draft_length(const Draft *draft)
{
    return (int)draft->text->len;
}

int draft_line_count(const Draft *draft)
{
    return (int)draft->line_starts->len;
}

int draft_line_start(const Draft *draft, int line)
{
    return g_array_index(draft->line_starts, int, line);
}

int draft_line_end(const Draft *draft, int line)
{
    return line + 1 < draft_line_count(draft) ? draft_line_start(draft, line + 1) - 1
                                              : draft_length(draft);
}

int draft_line_text(const Draft *draft, int line)
{
    int start = draft_line_start(draft, line);
    return start + (int)strspn(draft->text->str + start, " \t");
}

int draft_line_of(const Draft *draft, int offset)
{
    int low = 0;
    int high = draft_line_count(draft) - 1;
    while (low < high) {
        int middle = (low + high + 1) / 2;
        if (draft_line_start(draft, middle) <= offset)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

static Glyph glyph_in(const Draft *draft, int offset, int column)
{
    const char *text = draft->text->str;
    return glyph_at(text, text + offset, text + draft->text->len, column, true);
}

static bool joins_previous(const Draft *draft, int offset)
{
    return offset > 0 && offset < draft_length(draft) && draft->text->str[offset - 1] != '\n' &&
           glyph_in(draft, offset, 0).width == 0;
}

int draft_next(const Draft *draft, int offset)
{
    while (offset < draft_length(draft)) {
        offset += glyph_in(draft, offset, 0).bytes;
        if (!joins_previous(draft, offset))
            break;
    }
    return offset;
}

int draft_character_start(const Draft *draft, int offset)
{
    enum { LONGEST_CHARACTER = 4 };
    for (int start = offset - 1; start >= 0 && start > offset - LONGEST_CHARACTER; start--)
        if (start + glyph_in(draft, start, 0).bytes > offset)
            return start;
    return offset;
}

int draft_previous(const Draft *draft, int offset)
{
    while (offset > 0) {
        offset = draft_character_start(draft, offset - 1);
        if (!joins_previous(draft, offset))
            break;
    }
    return offset;
}

typedef enum { CLASS_SPACE, CLASS_WORD, CLASS_SYMBOL, CLASS_NEWLINE } CharacterClass;

static CharacterClass class_at(const Draft *draft, int offset)
{
    gunichar c = g_utf8_get_char_validated(draft->text->str + offset, -1);
    if (c == '\n')
        return CLASS_NEWLINE;
    if (c == ' ' || c == '\t')
        return CLASS_SPACE;
    bool is_stray_byte = draft->text->str[offset] && !g_unichar_validate(c);
    return is_stray_byte || c == '_' || g_unichar_isalnum(c) ? CLASS_WORD : CLASS_SYMBOL;
}

int draft_next_word(const Draft *draft, int offset)
{
    while (offset < draft_length(draft) && class_at(draft, offset) == CLASS_SPACE)
        offset = draft_next(draft, offset);
    CharacterClass run = class_at(draft, offset);
    while (offset < draft_length(draft) && class_at(draft, offset) == run)
        offset = draft_next(draft, offset);
    return offset;
}

int draft_previous_word(const Draft *draft, int offset)
{
    offset = draft_previous(draft, offset);
    while (offset > 0 && class_at(draft, offset) == CLASS_SPACE)
        offset = draft_previous(draft, offset);
    CharacterClass run = class_at(draft, offset);
    while (offset > 0 && class_at(draft, draft_previous(draft, offset)) == run)
        offset = draft_previous(draft, offset);
    return offset;
}

int draft_column_of(const Draft *draft, int offset)
{
    int column = 0;
    for (int at = draft_line_start(draft, draft_line_of(draft, offset)); at < offset;) {
        Glyph glyph = glyph_in(draft, at, column);
        column += glyph.width;
        at += glyph.bytes;
    }
    return column;
}

int draft_offset_at(const Draft *draft, int line, int column)
{
    int at = draft_line_start(draft, line);
    for (int reached = 0; at < draft_line_end(draft, line); at = draft_next(draft, at)) {
        reached += glyph_in(draft, at, reached).width;
        if (reached > column)
            break;
    }
    return at;
}

int draft_widest_line(const Draft *draft)
{
    int widest = 0;
    for (int line = 0; line < draft_line_count(draft); line++)
        widest = MAX(widest, draft_column_of(draft, draft_line_end(draft, line)));
    return widest;
}

bool draft_matches(const Draft *draft, int offset, const char *query)
{
    const char *text = draft->text->str + offset;
    size_t length = strlen(query);
    if (length == 0 || g_ascii_strncasecmp(text, query, length) != 0)
        return false;
    return !strpbrk(query, G_CSET_A_2_Z) || memcmp(text, query, length) == 0;
}

int draft_find(const Draft *draft, int offset, int direction, const char *query)
{
    int length = draft_length(draft);
    for (int step = 0; step < length; step++) {
        int at = (offset + direction * step + length) % length;
        if (draft_matches(draft, at, query))
            return at;
    }
    return -1;
}
