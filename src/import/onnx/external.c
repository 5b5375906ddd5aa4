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
    AC_FOR_EACH_FIELD (pair, tensor, TENSOR_EXTERNAL)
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

static ac_status load_part(ac_import_source *source, ac_span proto, const ac_tensor_info *info,
                           ac_tensor **tensor)
{
    char real[PATH_MAX];
    if (!source->path)
        return AC_UNSUPPORTED("a model in memory has no folder; save it as one file");
    AC_TRY(resolve(entry(proto, "location"), source->path, real));
    size_t offset = number_or(entry(proto, "offset"), 0),
           length = number_or(entry(proto, "length"), ac_tensor_info_dense_size(info));
    return ac_import_file_part(source, info, real, offset, length, tensor);
}

ac_status ac_onnx_load_external(ac_import_source *source, ac_span proto, const ac_tensor_info *info,
                                ac_tensor **tensor)
{
    ac_status status = load_part(source, proto, info, tensor);
    if (status != AC_OK)
        ac_fail(status, "external data '%.*s': %s", AC_SPAN_TEXT(entry(proto, "location")),
                ac_error_message());
    return status;
}
