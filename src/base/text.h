/* Builds text in a buffer of fixed size. */
#pragma once

#include <arm_compute/core/api.h>

#include <stdio.h>

typedef struct ac_text {
    char *buffer;
    size_t capacity;
    size_t length; /* as snprintf counts: it goes on growing when the buffer is full */
    FILE *stream;  /* if set, the text goes here instead */
} ac_text;

/* Empty text. */
ac_text ac_text_in(char *buffer, size_t capacity);

void ac_text_append(ac_text *text, const char *format, ...) AC_PRINTF(2, 3);

/* One number, with a decimal point whatever the locale: `format` is "%.*f" or "%.*g". */
void ac_text_append_real(ac_text *text, const char *format, int precision, double value);
