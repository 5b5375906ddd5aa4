/* What the print calls share. */
#pragma once

#include <arm_compute/core/print.h>

#include "base/text.h"

static inline ac_text ac_text_to(ac_output output)
{
    ac_text text = ac_text_in(output.buffer, output.buffer ? output.size : 0);
    text.stream = output.stream;
    return text;
}

/* Prints the reason if a validation has failed. */
static inline bool ac_text_accepts(ac_text *text, ac_status validation)
{
    if (validation != AC_OK)
        ac_text_append(text, "invalid: %s", ac_error_message());
    return validation == AC_OK;
}
