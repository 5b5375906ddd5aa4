#include "import/onnx/external.h"

#include "base/common.h"
#include "import/onnx/schema.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static ac_span entry(ac_span tensor, const char *key)
{
    AC_FOR_EACH_FIELD(pair, tensor, TENSOR_EXTERNAL)
    if (ac_span_equals(ac_proto_bytes(pair.bytes, ENTRY_KEY), key))
        return ac_proto_bytes(pair.bytes, ENTRY_VALUE);
    return (ac_span){0};
}

/* SIZE_MAX, which fits no file, for anything but digits. */
static size_t number_or(ac_span text, size_t absent)
{
    size_t number = text.size ? 0 : absent;
    for (size_t i = 0; i < text.size; i++) {
        unsigned digit = (unsigned)text.data[i] - '0';
        number = digit > 9 ? SIZE_MAX : ac_size_add(ac_size_multiply(number, 10), digit);
    }
    return number;
}

static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

/* Whether a real path lies in the folder of a file, whose last component may be ".". */
static bool lies_beside(const char *real, const char *file, bool is_folder)
{
    char base[PATH_MAX];
    if (!realpath(file, base))
        return false;
    size_t length = is_folder ? strlen(base) : (size_t)folder_length(base) - 1;
    return strncmp(real, base, length) == 0 && (real[length] == '/' || (is_folder && length == 1));
}

static ac_status resolve(ac_span location, const char *model_path, char *real)
{
    char path[PATH_MAX], folder[PATH_MAX];
    int prefix = folder_length(model_path);
    if (location.size == 0 || location.data[0] == '/' || memchr(location.data, 0, location.size) ||
        (size_t)prefix + location.size >= sizeof path - 1)
        return AC_INVALID("it is no path within the model's folder");
    snprintf(path, sizeof path, "%.*s%.*s", prefix, model_path, (int)location.size,
             (const char *)location.data);
    snprintf(folder, sizeof folder, "%.*s.", prefix, model_path);
    if (!realpath(path, real))
        return ac_fail(AC_ERROR_FILE, "cannot open it: %s", strerror(errno));

    /* Download caches keep a model and its data as links into another folder that holds both. */
    if (!lies_beside(real, folder, true) && !lies_beside(real, model_path, false))
        return AC_INVALID("it lies outside the model's folder");
    return AC_OK;
}

static ac_status map_part(ac_span tensor, const char *model_path, size_t size, ac_span *file,
                          ac_span *bytes)
{
    char real[PATH_MAX];
    if (!model_path)
        return AC_UNSUPPORTED("a model in memory has no folder; save it as one file");
    AC_TRY(resolve(entry(tensor, "location"), model_path, real));
    AC_TRY(ac_file_map(real, file));
    size_t offset = number_or(entry(tensor, "offset"), 0),
           length = number_or(entry(tensor, "length"), size);
    if (ac_size_add(offset, length) > file->size) {
        ac_file_unmap(*file);
        return AC_INVALID("it is cut short: %zu bytes at %zu lie beyond its %zu", length, offset,
                          file->size);
    }
    *bytes = (ac_span){length ? file->data + offset : NULL, length};
    return AC_OK;
}

ac_status ac_onnx_map_external(ac_span tensor, const char *model_path, size_t size, ac_span *file,
                               ac_span *bytes)
{
    ac_status status = map_part(tensor, model_path, size, file, bytes);
    if (status != AC_OK)
        ac_fail(status, "external data '%.*s': %s", AC_SPAN_TEXT(entry(tensor, "location")),
                ac_error_message());
    return status;
}
