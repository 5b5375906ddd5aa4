#include "base/text.h"

#include <float.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

ac_text ac_text_in(char *buffer, size_t capacity)
{
    if (capacity)
        buffer[0] = '\0';
    return (ac_text){.buffer = buffer, .capacity = capacity};
}

void ac_text_append(ac_text *text, const char *format, ...)
{
    size_t room = text->length < text->capacity ? text->capacity - text->length : 0;
    va_list arguments;
    va_start(arguments, format);
    int added = text->stream
                    ? vfprintf(text->stream, format, arguments)
                    : vsnprintf(room ? text->buffer + text->length : NULL, room, format, arguments);
    va_end(arguments);
    if (added > 0)
        text->length += (size_t)added;
}

/* Switching the locale instead would add 12 KB to every static program. */
void ac_text_append_real(ac_text *text, const char *format, int precision, double value)
{
    static const char plain[] = "0123456789+-aefin";
    char number[DBL_MAX_10_EXP + 64];
    snprintf(number, sizeof number, format, precision, value);
    size_t whole = strspn(number, plain), separator = strcspn(number + whole, plain);
    ac_text_append(text, "%.*s%s%s", (int)whole, number, separator ? "." : "",
                   number + whole + separator);
}
