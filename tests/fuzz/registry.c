/* Configures and runs any function. An input is a case of the selftest, in four lines: the
 * function, the type T, the parameters and the operands, as utils/cli/selftest/selftest.h has them.
 */
#include "fuzz/fuzz.h"
#include "runtime/function.h"
#include "utils/cli/selftest/selftest.h"

#include <string.h>

enum { MOST_TEXT = 2048 };

static bool configure_and_run(ac_context *context, const selftest_case *each,
                              const char *implementation)
{
    selftest_run run;
    bool has_run = selftest_configure(each, context, implementation, NULL, &run) == AC_OK &&
                   run.function->call.operations <= FUZZ_MOST_OPERATIONS &&
                   ac_function_run(run.function) == AC_OK;
    selftest_release(&run);
    return has_run;
}

bool fuzz_registry(ac_context *context, ac_span input)
{
    char text[MOST_TEXT], *rest = text;
    snprintf(text, sizeof text, "%.*s", (int)input.size, (const char *)input.data);
    const char *name = strsep(&rest, "\n"), *type = strsep(&rest, "\n"),
               *params = strsep(&rest, "\n"), *operands = strsep(&rest, "\n");
    selftest_case each = {.row = &(selftest_row){.operands = operands},
                          .most_filled_bytes = 1 << 14};
    if (!operands || ac_registry_find(name, &each.op) != AC_OK)
        return false;
    snprintf(each.type, sizeof each.type, "%s", type);
    snprintf(each.params, sizeof each.params, "%s", params);
    if (!configure_and_run(context, &each, NULL))
        return false;

    /* The last implementation for a CPU takes what the others decline, and so seldom runs. */
    ac_implementation_id id;
    const char *last = NULL;
    for (int i = 1; (id = ac_registry_implementation(each.op, i)).name; i++)
        last = id.target == AC_TARGET_CPU ? id.name : last;
    if (last)
        configure_and_run(context, &each, last);
    return true;
}

typedef struct visitor {
    void (*visit)(ac_span input, void *user);
    void *user;
} visitor;

static ac_status visit_case(void *user, const selftest_case *each)
{
    const visitor *self = user;
    char text[MOST_TEXT];
    snprintf(text, sizeof text, "%s\n%s\n%s\n%s\n", each->op->name, each->type, each->params,
             each->row->operands);
    self->visit((ac_span){(const uint8_t *)text, strlen(text)}, self->user);
    return AC_OK;
}

void fuzz_registry_seeds(void (*visit)(ac_span input, void *user), void *user)
{
    for (int i = 0; ac_registry_at(i); i++)
        selftest_each_case(ac_registry_at(i), visit_case, &(visitor){visit, user});
}
