#include "npy_header.h"

#include "../values.h"

#include <inttypes.h>
#include <string.h>

enum { MAGIC_SIZE = 6, WORD_SIZE = 32 };

typedef struct parser {
    const char *at, *end;
} parser;

static ac_status damaged(const char *expected)
{
    return ac_fail(AC_ERROR_INVALID, "the NPY header is damaged: expected %s", expected);
}

static bool accept(parser *text, const char *token)
{
    while (text->at < text->end && *text->at && strchr(" \t\r\n", *text->at))
        text->at++;
    size_t length = strlen(token);
    if ((size_t)(text->end - text->at) < length || memcmp(text->at, token, length) != 0)
        return false;
    text->at += length;
    return true;
}

static ac_status read_string(parser *text, char word[WORD_SIZE])
{
    accept(text, "u"); /* Python 2 */
    if (!accept(text, "'") && !accept(text, "\""))
        return damaged("a string");
    char quote = text->at[-1];
    for (int length = 0; text->at < text->end && length < WORD_SIZE; length++) {
        char character = *text->at++;
        word[length] = character >= ' ' && character <= '~' ? character : '?';
        if (character == quote) {
            word[length] = '\0';
            return AC_OK;
        }
    }
    return damaged("a closing quote");
}

static const char *unsupported_contents(char kind)
{
    switch (kind) {
    case 'O': return "pickled objects";
    case 'S':
    case 'U': return "strings";
    case 'c': return "complex numbers";
    case 'm':
    case 'M': return "dates or times";
    default: return "values of an unknown type";
    }
}

static ac_status read_type(parser *text, ac_npy_header *header)
{
    static const ac_data_type types[] = {AC_TYPE_BOOL, AC_TYPE_U8,  AC_TYPE_S8,  AC_TYPE_U16,
                                         AC_TYPE_S16,  AC_TYPE_U32, AC_TYPE_S32, AC_TYPE_U64,
                                         AC_TYPE_S64,  AC_TYPE_F16, AC_TYPE_F32, AC_TYPE_F64};
    if (accept(text, "["))
        return ac_fail(AC_ERROR_UNSUPPORTED, "the array holds records; save each field on its own");
    char descr[WORD_SIZE] = "";
    AC_TRY(read_string(text, descr));
    const char *code = descr + strspn(descr, "<>|=");
    header->big_endian = descr[0] == '>';
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        char known[] = {ac_type_kind(types[i]), (char)('0' + ac_data_type_size(types[i])), '\0'};
        if (strcmp(code, known) == 0) {
            header->type = types[i];
            return AC_OK;
        }
    }
    return ac_fail(AC_ERROR_UNSUPPORTED,
                   "the array holds %s ('%s'), not bools, integers or floats of up to 64 bits",
                   unsupported_contents(code[0]), descr);
}

static ac_status read_size(parser *text, int64_t *size)
{
    if (accept(text, "-"))
        return ac_fail(AC_ERROR_INVALID, "the shape has a negative size");
    const char *start = text->at;
    for (*size = 0; text->at < text->end && *text->at >= '0' && *text->at <= '9'; text->at++) {
        if (*size >= INT64_MAX / 10)
            return ac_fail(AC_ERROR_INVALID, "the shape has a size beyond 64 bits");
        *size = *size * 10 + (*text->at - '0');
    }
    if (text->at == start)
        return damaged("a size");
    accept(text, "L"); /* Python 2 */
    return AC_OK;
}

static ac_status read_shape(parser *text, ac_list *shape)
{
    if (!accept(text, "("))
        return damaged("a shape");
    for (shape->count = 0; !accept(text, ")");) {
        if (shape->count == AC_MAX_RANK)
            return ac_fail(AC_ERROR_UNSUPPORTED, "the array has more than %d axes", AC_MAX_RANK);
        AC_TRY(read_size(text, &shape->values[shape->count++]));
        if (!accept(text, ","))
            return accept(text, ")") ? AC_OK : damaged("the end of the shape");
    }
    return AC_OK;
}

static ac_status read_dictionary(parser *text, ac_npy_header *header)
{
    bool has_order = false;
    *header = (ac_npy_header){.shape.count = -1};
    if (!accept(text, "{"))
        return damaged("a dictionary");
    while (!accept(text, "}")) {
        char key[WORD_SIZE] = "";
        AC_TRY(read_string(text, key));
        if (!accept(text, ":"))
            return damaged("a colon");
        if (strcmp(key, "descr") == 0) {
            AC_TRY(read_type(text, header));
        } else if (strcmp(key, "shape") == 0) {
            AC_TRY(read_shape(text, &header->shape));
        } else if (strcmp(key, "fortran_order") == 0) {
            header->fortran_order = accept(text, "True");
            has_order = header->fortran_order || accept(text, "False");
        } else {
            return damaged("no key but descr, fortran_order and shape");
        }
        accept(text, ",");
    }
    bool complete = has_order && header->type != AC_TYPE_UNKNOWN && header->shape.count >= 0;
    return complete ? AC_OK : damaged("descr, fortran_order and shape");
}

static ac_status check_length(const ac_npy_header *header, size_t available)
{
    double needed = (double)ac_data_type_size(header->type); /* exact for any file that exists */
    for (int axis = 0; axis < header->shape.count; axis++)
        needed *= (double)header->shape.values[axis];
    if (needed <= (double)available)
        return AC_OK;
    return ac_fail(
        AC_ERROR_INVALID, "the file is cut short: %s %s needs %.0f bytes, and it has %zu",
        ac_data_type_name(header->type), ac_list_as_text(header->shape).text, needed, available);
}

ac_status ac_npy_parse_header(const ac_input *input, ac_npy_header *header, const uint8_t **values)
{
    if (ac_file_identify(input->data, input->size).type != AC_FILE_NPY)
        return ac_input_refuse(input, "a NumPy .npy array");
    int version = input->size > MAGIC_SIZE ? input->data[MAGIC_SIZE] : 1;
    if (version < 1 || version > 3)
        return ac_fail(AC_ERROR_UNSUPPORTED, "NPY version %d is not supported", version);
    size_t length_at = MAGIC_SIZE + 2, start = length_at + (version == 1 ? 2 : 4), length = 0;
    for (size_t at = start; at > length_at && start <= input->size; at--)
        length = length << 8 | input->data[at - 1];
    if (start > input->size || length > input->size - start)
        return ac_fail(AC_ERROR_INVALID, "the file is cut short in its header");
    *values = input->data + start + length;
    parser text = {(const char *)input->data + start, (const char *)*values};
    AC_TRY(read_dictionary(&text, header));
    return check_length(header, input->size - start - length);
}

void ac_npy_write_header(FILE *stream, ac_data_type type, ac_list shape)
{
    enum { PREFIX_SIZE = MAGIC_SIZE + 4, ALIGNMENT = 64 };
    char text[64 + AC_MAX_RANK * 22];
    size_t size = ac_data_type_size(type);
    int length =
        snprintf(text, sizeof text, "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (",
                 size == 1 ? '|' : '<', ac_type_kind(type), size);
    for (int axis = 0; axis < shape.count; axis++)
        length += snprintf(text + length, sizeof text - (size_t)length, "%s%" PRId64,
                           axis ? ", " : "", shape.values[axis]);
    length += snprintf(text + length, sizeof text - (size_t)length, "%s), }",
                       shape.count == 1 ? "," : "");
    int padded = ((PREFIX_SIZE + length) / ALIGNMENT + 1) * ALIGNMENT - PREFIX_SIZE;
    fprintf(stream, "\x93NUMPY%c%c%c%c%-*s\n", 1, 0, padded & 255, padded >> 8, padded - 1, text);
}
