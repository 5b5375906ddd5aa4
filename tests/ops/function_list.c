/* docs/functions.md against the registry, and against the Arm Compute Library's names. */
#include "base/file.h"
#include "harness/table.h"
#include "harness/test.h"
#include "ops/registry.h"
#include "runtime/operator.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

static char *read_page(void)
{
    ac_span contents;
    CHECK_OK(ac_file_map("docs/functions.md", SIZE_MAX, &contents));
    char *page = memcpy(test_allocate(contents.size + 1), contents.data, contents.size);
    ac_file_unmap(contents);
    return page;
}

static void check_row(const char *row, const char *name)
{
    test_note("%s", row);
    const ac_operator *op;
    CHECK_OK(ac_registry_find(name, &op));
    bool has_cpu = false, has_kernels = false;
    for (const ac_implementation *const *each = op->implementations; *each; each++) {
        has_cpu |= (*each)->target == AC_TARGET_CPU;
        has_kernels |= (*each)->target == AC_TARGET_OPENCL;
    }
    CHECK(has_cpu);
    CHECK(strstr(row, op->traits & AC_TRAIT_HOST_ONLY  ? "| CPU, host |"
                      : has_kernels || !AC_WITH_OPENCL ? "| CPU, OpenCL |"
                                                       : "| CPU |"));

    char params[64];
    if (sscanf(row, "|%*[^|]|%*[^|]| `%63[^`]", params) == 1 && strchr(params, '='))
        CHECK_OK(ac_registry_check_text(&(ac_named_call){.op = op, .params = params}));
}

TEST(the_page_has_every_function_and_no_other)
{
    char *page = read_page(), *rest, name[64];
    for (int i = 0; ac_registry_at(i); i++)
        if (!strstr(page, test_format(" | `%s` |", ac_registry_at(i)->name)))
            FAIL("%s is missing", ac_registry_at(i)->name);
    for (char *row = strtok_r(page, "\n", &rest); row; row = strtok_r(NULL, "\n", &rest))
        if (sscanf(row, "|%*[^|]| `%63[^`]", name) == 1)
            check_row(row, name);
}

TEST(the_page_has_the_reference_names_in_their_groups_and_order)
{
    table names = table_open("reference/functions.tsv");
    const char *group = "";
    char *rest, name[64];
    for (char *row = strtok_r(read_page(), "\n", &rest); row; row = strtok_r(NULL, "\n", &rest)) {
        if (strcmp(row, "## Without an ACL name") == 0)
            break;
        if (strncmp(row, "## ", 3) == 0)
            group = row + 3;
        if (sscanf(row, "| %63[A-Za-z0-9]", name) != 1 || strcmp(name, "ACL") == 0)
            continue;
        CHECK(table_next(&names));
        CHECK_TEXT(name, table_text(&names, "name"));
        CHECK(strcasecmp(group, table_text(&names, "group")) == 0);
    }
    CHECK(!table_next(&names));
}
