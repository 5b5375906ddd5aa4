#include "import/span.h"

#include "base/common.h"

#include <stdio.h>
#include <string.h>

bool ac_span_equals(ac_span span, const char *text)
{
    return span.size == strlen(text) && (span.size == 0 || memcmp(span.data, text, span.size) == 0);
}

ac_c_name ac_c_name_of(ac_span name)
{
    ac_c_name result;
    snprintf(result.text, sizeof result.text, "%.*s",
             (int)ac_min((int64_t)name.size, sizeof result.text),
             name.data ? (const char *)name.data : "");
    return result;
}
