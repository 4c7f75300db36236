/* Takes global memory back to any of a series of marks. The simulator's own journal has one mark
 * and saves whole pages; a launch has thousands of marks, so this saves short lines. */
#pragma once

#include "engine/sim/machine/state.h"

typedef struct {
    GArray *lines;     /* SavedLine */
    GHashTable *saved; /* the addresses of those since the last mark */
} UndoLog;

UndoLog undo_new(void);
void undo_clear(UndoLog *log);

guint undo_mark(UndoLog *log);
/* Call it before the store happens. */
void undo_save(UndoLog *log, const AccessEvent *store);
/* Puts memory back as it was at `mark`. */
void undo_to(UndoLog *log, guint mark);
/* Forgets all marks, and leaves memory as it is. */
void undo_forget(UndoLog *log);
size_t undo_bytes(const UndoLog *log);
