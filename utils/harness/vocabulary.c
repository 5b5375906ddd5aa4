#include "utils/harness/vocabulary.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

ac_status vocabulary_load(const char *path, vocabulary *words)
{
    *words = (vocabulary){0};
    return ac_labels_load(path, NULL, &words->lines);
}

void vocabulary_destroy(vocabulary *words)
{
    ac_labels_destroy(words->lines);
}

int64_t vocabulary_size(const vocabulary *words)
{
    return ac_labels_count(words->lines);
}

static bool is_named(const vocabulary *words, int64_t token, const char *name)
{
    const char *line = ac_labels_name(words->lines, token);
    return line[0] == '#' && strcmp(line + 1, name) == 0;
}

int64_t vocabulary_find(const vocabulary *words, const char *name)
{
    for (int64_t token = 0; token < vocabulary_size(words); token++)
        if (is_named(words, token, name))
            return token;
    return -1;
}

bool vocabulary_is_end(const vocabulary *words, int64_t token)
{
    return is_named(words, token, "end");
}

/* Of the character that starts with this byte; 0 if none does. */
static int utf8_length(uint8_t first)
{
    return first < 0x80   ? 1
           : first < 0xc2 ? 0
           : first < 0xe0 ? 2
           : first < 0xf0 ? 3
           : first < 0xf5 ? 4
                          : 0;
}

/* Some first bytes narrow the second, to rule out long forms, surrogates and what is past Unicode.
 */
static bool continues(const vocabulary *words, uint8_t byte)
{
    uint8_t first = words->pending_count == 1 ? words->pending[0] : 0;
    return byte >= (first == 0xe0   ? 0xa0
                    : first == 0xf0 ? 0x90
                                    : 0x80) &&
           byte <= (first == 0xed   ? 0x9f
                    : first == 0xf4 ? 0x8f
                                    : 0xbf);
}

static bool is_control(const uint8_t *character)
{
    if (character[0] == 0xc2)
        return character[1] < 0xa0;
    return (character[0] < ' ' && character[0] != '\n' && character[0] != '\t') ||
           character[0] == 0x7f;
}

static void print_pending(vocabulary *words)
{
    if (words->pending_count == utf8_length(words->pending[0]) && !is_control(words->pending))
        fwrite(words->pending, 1, (size_t)words->pending_count, stdout);
    else
        fputs("\xef\xbf\xbd", stdout);
    words->pending_count = 0;
}

static void print_byte(vocabulary *words, uint8_t byte)
{
    if (words->pending_count && !continues(words, byte))
        print_pending(words);
    if (byte == '\r' || (words->skips_spaces && byte == ' '))
        return;
    words->skips_spaces = false;
    words->pending[words->pending_count++] = byte;
    if (words->pending_count >= utf8_length(words->pending[0]))
        print_pending(words);
}

void vocabulary_print(vocabulary *words, int64_t token)
{
    const char *line = ac_labels_name(words->lines, token);
    for (const char *at = line; *at && line[0] != '#'; at++) {
        if (*at == '%' && isxdigit((uint8_t)at[1]) && isxdigit((uint8_t)at[2])) {
            print_byte(words, (uint8_t)strtol((char[]){at[1], at[2], '\0'}, NULL, 16));
            at += 2;
        } else {
            print_byte(words, (uint8_t)*at);
        }
    }
    fflush(stdout);
}

void vocabulary_end_line(vocabulary *words)
{
    print_byte(words, '\n');
}
