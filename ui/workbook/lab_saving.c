/* Keeps the editor and the learner's file the same. Edits are saved at once, so that a kill or a
 * lost connection has nothing to lose. A change from outside wins, as an edit that can be undone;
 * anything of ours that it would replace is backed up first. A file that is deleted is written
 * again. */
#include "engine/base/text.h"
#include "ui/editor/external.h"
#include "ui/terminal/signals.h"
#include "ui/workbook/lab.h"

#include <string.h>
#include <unistd.h>

/* The least time between saves, and between looks at a file that cannot be watched. */
enum { SAVE_MILLISECONDS = 50, LOOK_MILLISECONDS = 500 };

int lab_time_to_sync(const LabView *self)
{
    bool edited = self->editor->draft->version != self->synced_version;
    /* A save that fails makes news itself, so it is tried again at the slower pace. */
    bool is_urgent = edited || (self->has_news && !self->save_failure);
    if (!is_urgent && self->watch.is_reliable && !self->save_failure && !self->file->missing)
        return G_MAXINT;
    gint64 due = self->synced_at + (is_urgent ? SAVE_MILLISECONDS : LOOK_MILLISECONDS);
    return (int)MAX(due - milliseconds_now(), 0);
}

static char *back_up(LabView *self, const char *text, GError **error)
{
    return workspace_back_up(self->view.app->workspace, self->id, text, error);
}

static void note_saved(LabView *self)
{
    if (!self->save_failure)
        return;
    source_file_drop_rescue(self->file);
    g_clear_pointer(&self->save_failure, g_free);
    g_clear_pointer(&self->rescue, g_free);
}

static void note_failure(LabView *self, const GError *error)
{
    if (!self->save_failure || self->editor->draft->version != self->synced_version) {
        g_free(self->rescue);
        self->rescue = source_file_rescue(self->file, lab_text(self));
    }
    g_free(self->save_failure);
    self->save_failure = g_strdup(error->message);
}

/* Some programs save by removing the file and making it anew, so they are given time to finish. */
static bool is_gone_for_good(LabView *self)
{
    if (!self->file->missing)
        self->missing_since = 0;
    else if (self->missing_since == 0)
        self->missing_since = milliseconds_now();
    return self->file->missing && milliseconds_now() - self->missing_since >= LOOK_MILLISECONDS;
}

static void save(LabView *self, GError **error)
{
    bool was_missing = self->file->missing;
    if (source_file_save(self->file, lab_text(self), error) && was_missing)
        app_say(self->view.app, STYLE_WARNING,
                "The file was deleted or moved, so your code has been saved in it again.");
}

/* For when the editor is about to let go of the text. */
static void sync_without_waiting(LabView *self)
{
    self->missing_since = milliseconds_now() - LOOK_MILLISECONDS;
    lab_sync(self);
}

static void take_outside_change(LabView *self, bool is_only_copy)
{
    App *app = self->view.app;
    g_autofree char *backup = is_only_copy ? back_up(self, lab_text(self), NULL) : NULL;
    if (is_only_copy && !backup) {
        backup = source_file_rescue(self->file, lab_text(self));
        g_clear_pointer(&self->save_failure, g_free); /* so that the rescued copy stays */
    }
    editor_set_text(self->editor, self->file->text);
    if (backup)
        app_say(app, STYLE_WARNING, "Another program changed the file. Your version is kept as %s",
                backup);
    else
        app_say(app, STYLE_PLAIN, "Loaded the changes made outside. Undo takes them back.");
}

bool lab_sync(LabView *self)
{
    folder_watch_renew(&self->watch, self->file->path);
    self->has_news = false;
    bool edited = !g_str_equal(lab_text(self), self->file->text);
    int lock = edited ? source_file_lock(self->file) : -1;
    bool was_missing = self->file->missing;
    bool changed =
        source_file_refresh(self->file) && !g_str_equal(lab_text(self), self->file->text);
    g_autoptr(GError) error = NULL;
    bool is_gone = is_gone_for_good(self);
    if (changed)
        take_outside_change(self, edited || was_missing || !*self->file->text);
    else if (edited || is_gone)
        save(self, &error);
    if (lock >= 0)
        close(lock);
    if (error)
        note_failure(self, error);
    else
        note_saved(self);
    self->synced_version = self->editor->draft->version;
    self->synced_at = milliseconds_now();
    return changed;
}

char *lab_replace_text(LabView *self, const char *text)
{
    lab_sync(self);
    GError *error = NULL;
    g_autofree char *backup = back_up(self, lab_text(self), &error);
    if (!app_report(self->view.app, error))
        return NULL;
    editor_set_text(self->editor, text);
    self->focus = PANE_CODE;
    return g_steal_pointer(&backup);
}

/* Brings back what an earlier run could not save. */
static void recover(LabView *self)
{
    bool is_newer = false;
    g_autofree char *text = source_file_rescued(self->file, &is_newer);
    if (!text)
        return;
    g_autofree char *backup = is_newer ? NULL : back_up(self, text, NULL);
    if (backup) {
        source_file_drop_rescue(self->file);
        app_say(self->view.app, STYLE_WARNING, "Edits that once failed to save are kept as %s",
                backup);
    } else if (is_newer) {
        editor_set_text(self->editor, text);
        self->save_failure = g_strdup("");
        lab_sync(self);
        app_say(self->view.app, STYLE_PLAIN, "Recovered the edits that failed to save last time.");
    }
}

/* To the end of the starter's TODO comment, where Enter begins the first line of the answer. */
static void go_to_task(Editor *editor)
{
    const Draft *draft = editor->draft;
    int found = draft_find(draft, 0, 1, "TODO");
    if (found < 0)
        return;
    int line = draft_line_of(draft, found);
    while (line + 1 < draft_line_count(draft) &&
           draft_matches(draft, draft_line_text(draft, line + 1), "//"))
        line++;
    editor_move_to(editor, draft_line_end(draft, line), false);
}

bool lab_open_file(LabView *self, const char *path, GError **error)
{
    self->file = source_file_open(path, error);
    if (!self->file)
        return false;
    self->editor = editor_new(self->file->text);
    if (self->lab)
        go_to_task(self->editor);
    if (!g_utf8_validate(lab_text(self), -1, NULL))
        app_say(self->view.app, STYLE_WARNING,
                "This file is not all UTF-8. Its other bytes are shown like <B9>, and are saved "
                "as they are.");
    recover(self);
    self->code_columns = draft_widest_line(self->editor->draft);
    return true;
}

void lab_edit_outside(LabView *self)
{
    lab_cancel_check(self);
    sync_without_waiting(self);
    if (self->save_failure)
        return;
    GError *error = NULL;
    screen_leave();
    signals_pass_on_keys(true);
    external_edit(self->file->path, &error);
    signals_pass_on_keys(false);
    screen_enter();
    if (app_report(self->view.app, error) && lab_sync(self))
        lab_start_check(self);
}

void lab_close_file(LabView *self)
{
    GString *words = self->view.app->last_words;
    if (self->save_failure || (self->editor && access(self->file->path, F_OK) != 0))
        sync_without_waiting(self);
    if (self->save_failure && self->rescue)
        g_string_append_printf(words,
                               "warpbook: %s\nYour edits are in %s, and come back when you open "
                               "it again.\n",
                               self->save_failure, self->rescue);
    else if (self->save_failure)
        g_string_append_printf(words, "warpbook: %s\nThis is your code; copy it from here.\n\n%s\n",
                               self->save_failure, lab_text(self));
    folder_watch_close(&self->watch);
    editor_free(self->editor);
    source_file_free(self->file);
    g_free(self->save_failure);
    g_free(self->rescue);
}
