/* A static program's dlopen can crash unless the board has the very C library that it was linked
 * with. The package's static programs are linked with --wrap, and get this refusal instead. */
#include <stddef.h>

/* NOLINTBEGIN(bugprone-reserved-identifier) */
void *__wrap_dlopen(const char *name, int flags);
const char *__wrap_dlerror(void);

void *__wrap_dlopen(const char *name, int flags)
{
    (void)name;
    (void)flags;
    return NULL;
}

const char *__wrap_dlerror(void)
{
    return "a static program loads no driver; use the package's opencl/ folder";
}
/* NOLINTEND(bugprone-reserved-identifier) */
