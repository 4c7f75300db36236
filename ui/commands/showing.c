#include "ui/commands/showing.h"

#include "engine/base/error.h"
#include "engine/report/trace_events.h"
#include "ui/commands/output_file.h"

typedef struct {
    const Picture *picture;
    const char *name;
    int line;
} WantedPicture;

static bool parse_picture(const char *text, WantedPicture *wanted, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, ":", 2);
    int index = parts[0] ? picture_find(g_strstrip(parts[0])) : -1;
    if (index < 0) {
        g_autofree char *names = g_strjoinv(", ", (char **)picture_names);
        return error_set(error, ERROR_USAGE, "there is no picture \"%s\". Choose from %s.", text,
                         names);
    }
    guint64 line = 0;
    if (parts[1] && !g_ascii_string_to_unsigned(parts[1], 10, 1, G_MAXINT, &line, NULL))
        return error_set(error, ERROR_USAGE,
                         "in --picture %s, a line number must follow the colon.", text);
    *wanted = (WantedPicture){pictures[index], picture_names[index], (int)line};
    return true;
}

/* WantedPicture; NULL on an error. */
static GArray *parse_pictures(const Showing *showing, GError **error)
{
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(WantedPicture));
    for (char **list = showing->pictures; list && *list; list++) {
        g_auto(GStrv) items = g_strsplit(*list, ",", -1);
        for (guint i = 0; i < MAX(g_strv_length(items), 1); i++) {
            WantedPicture wanted;
            if (!parse_picture(items[i] ?: "", &wanted, error))
                return NULL;
            g_array_append_val(all, wanted);
        }
    }
    return g_steal_pointer(&all);
}

bool showing_check(const Showing *showing, const char *source, GError **error)
{
    g_autoptr(GArray) wanted = parse_pictures(showing, error);
    return wanted && output_file_check("--trace", showing->trace_path, source, error);
}

bool showing_wants(const Showing *showing, const Picture *picture)
{
    g_autoptr(GArray) wanted = parse_pictures(showing, NULL);
    for (guint i = 0; i < wanted->len; i++)
        if (g_array_index(wanted, WantedPicture, i).picture == picture)
            return true;
    return false;
}

static void add_absence(const Scene *scene, WantedPicture wanted, StyledText *out)
{
    g_autofree char *words = g_strdup_printf(
        wanted.picture->of_time
            ? "There is no %s picture, since the cycle-level model explained no launch. That takes "
              "a kernel on the simulator, nvdisasm, and in a lab, right answers."
            : "There is no %s picture, since nothing of that kind happened.",
        wanted.name);
    styled_add_line(out);
    styled_add_prose(out, STYLE_WARNING, words, 0, scene->width);
}

/* A picture of time is given for each launch that has it, unless a line picks one. */
static void add_picture(Scene scene, WantedPicture wanted, StyledText *out)
{
    enum { MOST_LAUNCHES = 4 };
    scene.height = PICTURE_UNLIMITED;
    if (!scene_show(&scene, wanted.picture, wanted.line)) {
        add_absence(&scene, wanted, out);
        return;
    }
    int first = scene.timed_launch,
        most = wanted.picture->of_time && !wanted.line ? MOST_LAUNCHES : 1;
    for (int i = 0; i < most; i++) {
        styled_add_line(out);
        scene_draw(&scene, out);
        if (!scene_next_launch(&scene) || scene.timed_launch == first)
            break;
    }
}

void showing_add_pictures(const Showing *showing, const Scene *scene, StyledText *out)
{
    g_autoptr(GArray) wanted = parse_pictures(showing, NULL);
    for (guint i = 0; i < wanted->len; i++)
        add_picture(*scene, g_array_index(wanted, WantedPicture, i), out);
}

bool showing_write_trace(const Showing *showing, const Report *report, GError **error)
{
    if (!showing->trace_path)
        return true;
    g_autofree char *trace = report_to_trace_events(report);
    return output_file_write(showing->trace_path, trace, error);
}
