#include "utils/harness/validation.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

ac_status validation_take_range(void *user, const char *text)
{
    validation *list = user;
    char *comma, *end = NULL;
    list->has_range = true;
    list->first = strtol(text, &comma, 10);
    if (comma > text && *comma == ',')
        list->last = strtol(comma + 1, &end, 10);
    if (!end || end == comma + 1 || *end || list->first < 0 || list->last < list->first)
        return ac_fail(AC_ERROR_INVALID, "'%s' is not START,END with 0 <= START <= END", text);
    return AC_OK;
}

/* The class comes last, so that a name may hold spaces. */
static bool split(const char *line, validation_image *image)
{
    const char *digits = line + strlen(line);
    while (digits > line && isdigit((unsigned char)digits[-1]))
        digits--;
    const char *name_end = digits;
    while (name_end > line && (name_end[-1] == ' ' || name_end[-1] == ','))
        name_end--;
    *image = (validation_image){line, (int)(name_end - line), strtol(digits, NULL, 10)};
    return *digits && name_end < digits && name_end > line;
}

ac_status validation_path(const validation *list, long index, char path[PATH_MAX])
{
    const validation_image *image = &list->images[index];
    bool is_inside = list->folder && image->name[0] != '/';
    if (snprintf(path, PATH_MAX, "%s%s%.*s", is_inside ? list->folder : "", is_inside ? "/" : "",
                 image->name_length, image->name) >= PATH_MAX)
        return ac_fail(AC_ERROR_FILE, "the path is too long");
    return AC_OK;
}

static ac_status add_image(validation *list, const char *line, int64_t classes)
{
    validation_image *image = &list->images[list->count];
    if (!split(line, image))
        return ac_fail(AC_ERROR_INVALID, "'%s' is not a file's name and then its class", line);
    if (image->class_id >= classes)
        return ac_fail(AC_ERROR_INVALID, "the classes are 0 to %d, and not %ld", (int)classes - 1,
                       image->class_id);
    char path[PATH_MAX];
    AC_TRY(validation_path(list, list->count++, path));
    return access(path, R_OK) ? ac_fail(AC_ERROR_FILE, "%s: %s", path, strerror(errno)) : AC_OK;
}

ac_status validation_open(validation *list, int64_t classes)
{
    AC_TRY(ac_labels_load(list->file, NULL, &list->lines));
    long lines = (long)ac_labels_count(list->lines), listed = 0;
    list->images = calloc((size_t)lines + 1, sizeof *list->images);
    if (!list->images)
        return ac_fail(AC_ERROR_OUT_OF_MEMORY, "%s: no memory for %ld lines", list->file, lines);
    for (long i = 0; i < lines; i++) {
        const char *line = ac_labels_name(list->lines, i);
        bool is_wanted = !list->has_range || (listed >= list->first && listed <= list->last);
        ac_status status = *line && is_wanted ? add_image(list, line, classes) : AC_OK;
        if (status != AC_OK)
            return ac_fail(status, "%s, line %ld: %s", list->file, i + 1, ac_error_message());
        listed += *line != '\0';
    }
    if (list->last >= listed)
        return ac_fail(AC_ERROR_INVALID, "%s lists %ld images, so there is no number %ld",
                       list->file, listed, list->last);
    return AC_OK;
}

void validation_close(validation *list)
{
    free(list->images);
    ac_labels_destroy(list->lines);
}

void validation_show_progress(const char *task, long done, long count)
{
    static const char bar[] = "########################################";
    int width = (int)strlen(bar), percent = (int)(100LL * done / count);
    if (done > 0 && percent == 100LL * (done - 1) / count)
        return;
    fflush(stdout);
    fprintf(stderr, "\r%s [%-*.*s] %3d%% of %ld%s", task, width, width * percent / 100, bar,
            percent, count, done == count ? "\n" : "");
}
