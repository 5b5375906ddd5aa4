/* Tokens as text, from the vocabulary.txt that scripts/export_text writes. Line N is token N: its
 * bytes, with %XX for any of them, or else # and the name of a token that has no text. */
#pragma once

#include <arm_compute/utils/labels.h>

typedef struct vocabulary {
    ac_labels *lines;

    /* The start of a character whose last bytes are in a later token. */
    uint8_t pending[4];
    int pending_count;

    bool skips_spaces; /* until the next visible character */
} vocabulary;

ac_status vocabulary_load(const char *path, vocabulary *words);
void vocabulary_destroy(vocabulary *words);

int64_t vocabulary_size(const vocabulary *words);

/* The first token without text that has this name, or -1. */
int64_t vocabulary_find(const vocabulary *words, const char *name);

bool vocabulary_is_end(const vocabulary *words, int64_t token);

/* Prints whole characters at once. What is not UTF-8, or could steer a terminal, becomes U+FFFD. */
void vocabulary_print(vocabulary *words, int64_t token);

void vocabulary_end_line(vocabulary *words);
