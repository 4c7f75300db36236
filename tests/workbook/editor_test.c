/* The editor without a terminal: its commands, its file, key decoding, and seeded properties. */
#include "engine/base/scratch.h"
#include "engine/styled/glyph.h"
#include "tests/support/test.h"
#include "ui/editor/diff.h"
#include "ui/editor/editor.h"
#include "ui/editor/source_file.h"
#include "ui/terminal/input.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* '|' marks the cursor. In `keys`, '\b' erases, '<' outdents and '#' toggles a comment. */
static void check_typing(const char *before, const char *keys, const char *after)
{
    g_autoptr(GString) text = g_string_new(before);
    g_string_replace(text, "|", "", 1);
    g_autoptr(Editor) editor = editor_new(text->str);
    editor_move_to(editor, (int)strcspn(before, "|"), false);
    for (; *keys; keys++) {
        switch (*keys) {
        case '\n': editor_break_line(editor); break;
        case '\b': editor_erase(editor, MOVE_LEFT); break;
        case '\t': editor_indent(editor, 1); break;
        case '<': editor_indent(editor, -1); break;
        case '#': editor_toggle_comment(editor); break;
        default: editor_type(editor, (gunichar)*keys);
        }
    }
    g_string_insert(g_string_assign(text, editor->draft->text->str), editor->cursor, "|");
    assert_string_equal(text->str, after);
}

TEST(indents_as_one_types)
{
    check_typing("  a;|", "\nb", "  a;\n  b|");
    check_typing("f() {|}", "\n", "f() {\n    |\n}");
    check_typing("  if {\n      a;|", "\n}", "  if {\n      a;\n  }|");
    check_typing("    |", "\n", "\n    |");
    check_typing("ab|", "\t", "ab  |");
    check_typing("      |x", "\b", "    |x");
    check_typing("      x|", "<", "  x|");
    check_typing("  x|", "#", "  // x|");
    check_typing("  // x|", "#", "  x|");
    check_typing("e\u0301宽|", "\b\b", "|");
    check_typing("\x80宽\xb9\xfe|", "\b\b\b", "\x80|");
}

static char *random_text(GRand *random)
{
    static const char *const pieces[] = {"a",  "Word", " ",  "    ", "\t",   "\n",      "\n",
                                         "{",  "}",    "/*", "*/",   "宽",   "e\u0301", "\033",
                                         "\"", "²",    "😀",  "\xb9", "\xfe", "\xc4"};
    GString *text = g_string_new(NULL);
    for (int count = g_rand_int_range(random, 0, 30); count > 0; count--)
        g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
    return g_string_free(text, FALSE);
}

static void random_command(Editor *editor, GRand *random)
{
    g_autofree char *text = random_text(random);
    Motion motion = g_rand_int_range(random, 0, MOVE_COUNT);
    switch (g_rand_int_range(random, 0, 14)) {
    case 0: editor_paste(editor, text); break;
    case 1:
        editor_type(editor, *text && g_utf8_validate(text, -1, NULL) ? g_utf8_get_char(text) : '}');
        break;
    case 2: editor_break_line(editor); break;
    case 3: editor_erase(editor, motion); break;
    case 4: editor_indent(editor, g_rand_boolean(random) ? 1 : -1); break;
    case 5: editor_toggle_comment(editor); break;
    case 6: g_free(editor_cut(editor)); break;
    case 7: editor_undo(editor); break;
    case 8: editor_redo(editor); break;
    case 9: editor_select_word(editor); break;
    case 10:
        editor_set_text(editor, text);
        assert_string_equal(editor->draft->text->str, text);
        break;
    default: editor_move(editor, motion, g_rand_boolean(random));
    }
}

static void check_invariants(Editor *editor, int width, int height)
{
    const Draft *draft = editor->draft;
    const char *text = draft->text->str;
    assert_in_range(editor->cursor, 0, strlen(text));
    assert_in_range(editor->anchor, 0, strlen(text));
    assert_int_equal(draft_character_start(draft, editor->cursor), editor->cursor);
    assert_int_equal(draft_character_start(draft, editor->anchor), editor->anchor);
    int line = 0;
    for (const char *at = text; (at = strchr(at, '\n')); at++)
        assert_int_equal(draft_line_start(draft, ++line), at + 1 - text);
    assert_int_equal(draft_line_count(draft), line + 1);

    editor->follows_cursor = true;
    g_autoptr(StyledText) picture = editor_draw(editor, width, height, NULL);
    assert_in_range(picture->len, 1, height);
    assert_in_range(styled_width(picture), 1, width);
    g_autofree char *shown = styled_to_string(picture);
    assert_true(g_utf8_validate(shown, -1, NULL));
    assert_null(strpbrk(shown, "\033\t"));
    int x;
    int y;
    assert_true(editor_cursor_place(editor, &x, &y));
    assert_in_range(x, editor->margin, width);
    assert_int_equal(editor_offset_at(editor, x, y), editor->cursor);
}

TEST(any_commands_keep_the_invariants_and_can_be_undone)
{
    for (guint32 seed = 0; seed < 200; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        glyph_use_ascii(seed % 4 == 0);
        g_autofree char *first = random_text(random);
        g_autoptr(Editor) editor = editor_new(first);
        g_string_assign(editor->query, "word");
        for (int step = 0; step < 60; step++) {
            random_command(editor, random);
            check_invariants(editor, g_rand_int_range(random, 12, 40),
                             g_rand_int_range(random, 1, 9));
        }
        while (editor_redo(editor))
            continue;
        g_autofree char *last = g_strdup(editor->draft->text->str);
        while (editor_undo(editor))
            continue;
        assert_string_equal(editor->draft->text->str, first);
        while (editor_redo(editor))
            continue;
        assert_string_equal(editor->draft->text->str, last);
    }
    glyph_use_ascii(false);
}

TEST(a_diff_marks_what_changed)
{
    g_autoptr(StyledText) out = styled_new();
    assert_int_equal(diff_draw(out, "a\nb\nc\nd\ne\n", "a\nx\nc\ne\nf", 20), 1);
    g_autofree char *text = styled_to_string(out);
    assert_string_equal(text, "  a\n- b\n+ x\n  c\n- d\n  e\n+ f\n");
    assert_int_equal(diff_draw(out, "same\n", "same\n", 20), -1);
}

TEST(saving_keeps_links_and_leaves_other_data_alone)
{
    g_autoptr(Scratch) scratch = scratch_new(NULL);
    g_autofree char *real = g_build_filename(scratch, "real.cu", NULL);
    g_autofree char *link = g_build_filename(scratch, "link.cu", NULL);
    assert_true(g_file_set_contents_full(real, "// \xb9\xfe\n", -1, 0, 0600, NULL));
    assert_int_equal(symlink(real, link), 0);
    SourceFile *file = source_file_open(link, NULL);
    assert_string_equal(file->text, "// \xb9\xfe\n");
    assert_true(source_file_save(file, "new\n", NULL));
    struct stat status;
    assert_int_equal(stat(real, &status), 0);
    assert_int_equal(status.st_size, 4);
    assert_int_equal(status.st_mode & 0777, 0600);

    assert_true(g_file_set_contents(real, "\0\1\2\0\0", 5, NULL));
    assert_false(source_file_refresh(file));
    assert_false(source_file_save(file, "over\n", NULL));
    source_file_free(file);
}

/* However the bytes are split, nothing is decoded until the last has come. */
static Event decode(const char *bytes)
{
    Event event;
    for (size_t length = 1; length < strlen(bytes); length++)
        assert_int_equal(input_decode(bytes, length, false, &event), 0);
    assert_int_equal(input_decode(bytes, strlen(bytes), false, &event), strlen(bytes));
    return event;
}

TEST(decodes_what_terminals_send)
{
    assert_int_equal(decode("宽").key, 0x5bbd);
    assert_int_equal(decode("\023").key, K_CTRL | 's');
    assert_int_equal(decode("\033OA").key, K_UP);
    assert_int_equal(decode("\033[1;6D").key, K_CTRL | K_SHIFT | K_LEFT);
    assert_int_equal(decode("\033[15~").key, K_F(5));
    assert_int_equal(decode("\033[[E").key, K_F(5));
    assert_int_equal(decode("\033[<0;300;7M").x, 299);
    assert_int_equal(decode("\033[M`!!").lines, -3);
    assert_int_equal(decode("\033[?62;4c").kind, EVENT_NONE);
    assert_false(decode("\033]11;rgb:1e1e/1e1e/2e2e\a").light);
    g_autofree char *pasted = decode("\033[200~a\r\nb\rc\033[A\033[201~").pasted;
    assert_string_equal(pasted, "a\nb\nc\033[A");
    Event event;
    assert_int_equal(input_decode("\033", 1, true, &event), 1);
    assert_int_equal(event.key, K_ESCAPE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(indents_as_one_types),
        cmocka_unit_test(any_commands_keep_the_invariants_and_can_be_undone),
        cmocka_unit_test(a_diff_marks_what_changed),
        cmocka_unit_test(saving_keeps_links_and_leaves_other_data_alone),
        cmocka_unit_test(decodes_what_terminals_send),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
