/* Noticing saves, on a thread of its own. It watches folders, because a watch on a file dies when
 * an editor renames another over it. */
#ifndef MESHKILN_VIEWER_WATCHER_H
#define MESHKILN_VIEWER_WATCHER_H

#include "base/span.h"

typedef struct watcher watcher;

enum {
    SAW_CHANGE = 1,
    BEGAN_WATCHING = 2, /* a save just before that may have been missed */
    CANNOT_WATCH = 4
};

/* `wake` is called from that thread when there is news. NULL on failure. */
watcher *start_watcher(void (*wake)(void));
void stop_watcher(watcher *self);

/* Replaces what is watched. Each path ends in NUL; neither it nor its folder need exist yet. */
bool watch_files(watcher *self, kiln_span paths);

unsigned take_news(watcher *self);

#endif
