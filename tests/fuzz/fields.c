/* `key=value` text, in an input like the registry's. What is read must survive being written. */
#include "base/text.h"
#include "fuzz/fuzz.h"
#include "ops/registry.h"
#include "runtime/operator.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_TEXT = 1 << 14 };

static bool rewrite(const ac_operator *op, const char *given, char *written)
{
    void *params = calloc(ac_params_size(op) + 1, 1);
    ac_text text = ac_text_in(written, MOST_TEXT);
    bool is_read = ac_fields_parse(op->fields, given, params) == AC_OK &&
                   ac_fields_check(op->fields, params) == AC_OK;
    if (is_read)
        ac_fields_format(op->fields, params, &text);
    free(params);
    return is_read;
}

static bool check_text(const ac_operator *op, const char *line)
{
    static char once[MOST_TEXT], twice[MOST_TEXT];
    char *alone = strdup(line); /* so that the sanitizer sees its ends */
    bool is_read = rewrite(op, alone, once);
    free(alone);
    FUZZ_EXPECT(!is_read || (rewrite(op, once, twice) && strcmp(once, twice) == 0));
    return is_read;
}

bool fuzz_fields(ac_context *context, ac_span input)
{
    (void)context;
    char *text = strndup((const char *)input.data, input.size), *rest = text;
    const char *name = strsep(&rest, "\n");
    strsep(&rest, "\n");
    const ac_operator *op;
    bool is_read =
        ac_registry_find(name, &op) == AC_OK && rest && check_text(op, strsep(&rest, "\n"));
    free(text);
    return is_read;
}
