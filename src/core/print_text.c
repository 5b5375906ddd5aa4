/* Names from files and from users, escaped so that they stay text. */
#include "core/printer.h"

enum { REPLACEMENT_CHARACTER = 0xfffd };

typedef struct character {
    uint32_t code;
    int bytes;
    bool is_plain; /* valid, and shown as itself */
} character;

static bool steers_display(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

static character decode(const char *text)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const character broken = {REPLACEMENT_CHARACTER, 1, false};
    uint32_t code = (uint8_t)text[0];
    int bytes = code < 0x80 ? 1 : code < 0xe0 ? 2 : code < 0xf0 ? 3 : 4;
    if (bytes > 1 && (code < 0xc0 || code >= 0xf8))
        return broken;
    if (bytes > 1)
        code &= 0x7fu >> bytes;
    for (int i = 1; i < bytes; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return broken;
        code = code << 6 | (text[i] & 0x3f);
    }
    if (code < smallest[bytes] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
        return broken;
    return (character){code, bytes, !steers_display(code)};
}

size_t ac_print_text(ac_output output, const char *text)
{
    ac_text printed = ac_text_to(output);
    for (character next; text && *text; text += next.bytes) {
        next = decode(text);
        for (int i = 0; i < next.bytes; i++)
            ac_text_append(&printed, next.is_plain ? "%c" : "\\x%02x", (uint8_t)text[i]);
    }
    return printed.length;
}

size_t ac_print_json_string(ac_output output, const char *text)
{
    ac_text printed = ac_text_to(output);
    ac_text_append(&printed, "\"");
    for (character next; text && *text; text += next.bytes) {
        next = decode(text);
        if (next.is_plain)
            ac_text_append(&printed, "%s%.*s", *text == '"' || *text == '\\' ? "\\" : "",
                           next.bytes, text);
        else
            ac_text_append(&printed, "\\u%04x", (unsigned)next.code);
    }
    ac_text_append(&printed, "\"");
    return printed.length;
}
