/* Mesa's stand-in for a Mali device has no fences, and Rusticl needs some. These are always ready.
 */
#include <fcntl.h>

int drmSyncobjCreate(int device, unsigned flags, unsigned *handle)
{
    static unsigned count;
    (void)device, (void)flags;
    *handle = ++count;
    return 0;
}

int drmSyncobjExportSyncFile(int device, unsigned handle, int *file)
{
    (void)device, (void)handle;
    *file = open("/dev/null", O_RDONLY);
    return 0;
}

static int succeed(void)
{
    return 0;
}

int drmSyncobjImportSyncFile(void) __attribute__((alias("succeed")));
int drmSyncobjDestroy(void) __attribute__((alias("succeed")));
int drmSyncobjWait(void) __attribute__((alias("succeed")));
