#include "ui/editor/folder_watch.h"

#include <glib.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/vfs.h>
#include <unistd.h>

/* Only this kernel writes to these, so it knows of every change. */
static bool is_local(const char *folder)
{
    enum { ZFS_MAGIC = 0x2fc12fc1 };
    static const uint32_t local[] = {EXT4_SUPER_MAGIC,     XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC,
                                     F2FS_SUPER_MAGIC,     ZFS_MAGIC,       TMPFS_MAGIC,
                                     OVERLAYFS_SUPER_MAGIC};
    struct statfs system;
    if (statfs(folder, &system) != 0)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(local); i++)
        if ((uint32_t)system.f_type == local[i])
            return true;
    return false;
}

/* A file that is still being written is no news yet. */
static bool watch_folder_of(int fd, const char *file)
{
    g_autofree char *folder = g_path_get_dirname(file);
    uint32_t events =
        IN_CLOSE_WRITE | IN_MOVED_TO | IN_MOVED_FROM | IN_DELETE | IN_DELETE_SELF | IN_MOVE_SELF;
    return inotify_add_watch(fd, folder, events) >= 0 && is_local(folder);
}

void folder_watch_renew(FolderWatch *watch, const char *file)
{
    if (watch->fd < 0)
        watch->fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    g_autofree char *target = realpath(file, NULL); /* differs if the file is a link */
    watch->is_reliable =
        watch_folder_of(watch->fd, file) && target && watch_folder_of(watch->fd, target);
}

bool folder_watch_take(const FolderWatch *watch)
{
    char events[4096];
    bool any = false;
    while (watch->fd >= 0 && read(watch->fd, events, sizeof events) > 0)
        any = true;
    return any;
}

void folder_watch_close(FolderWatch *watch)
{
    if (watch->fd >= 0)
        close(watch->fd);
    *watch = FOLDER_WATCH_CLOSED;
}
