#include "backends/opencl/driver.h"

#include "base/text.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#if UINTPTR_MAX > UINT32_MAX
#define LIB "lib64/"
#else
#define LIB "lib/"
#endif

/* Bare names come first: they are all that an Android app may open. */
static const char *const usual_libraries[] = {
    "libOpenCL.so.1",
    "libOpenCL.so",
    "libGLES_mali.so",
    "libmali.so",
    "libPVROCL.so",
#ifdef __ANDROID__
    "libOpenCL-pixel.so",
    "libOpenCL-car.so",
    "/vendor/" LIB "libOpenCL.so",
    "/vendor/" LIB "egl/libGLES_mali.so",
    "/vendor/" LIB "libPVROCL.so",
    "/system/" LIB "libOpenCL.so",
#endif
};

const char *ac_cl_option(const char *given, const char *variable)
{
    const char *value = given && *given ? given : getenv(variable);
    return value && *value ? value : NULL;
}

static ac_status find_calls(void *library, ac_cl_driver *driver)
{
    static const struct {
        const char *name;
        size_t offset;
        bool is_needed;
    } calls[] = {
#define NEEDED(call) {#call, offsetof(ac_cl_driver, call), true},
#define OPTIONAL(call) {#call, offsetof(ac_cl_driver, call), false},
        AC_CL_CALLS(NEEDED) AC_CL_OPTIONAL_CALLS(OPTIONAL)};

    /* Pixel phones and Android cars hide their calls behind these two. */
    void (*enable)(void) = dlsym(library, "enableOpenCL");
    void *(*load)(const char *) = dlsym(library, "loadOpenCLPointer");
    if (enable)
        enable();
    for (int i = 0; i < AC_COUNT(calls); i++) {
        void *address = load ? load(calls[i].name) : dlsym(library, calls[i].name);
        if (!address && calls[i].is_needed)
            return ac_fail(AC_ERROR_DEVICE, "it has no %s, so it is not OpenCL 1.2", calls[i].name);
        memcpy(ac_advance(driver, calls[i].offset), &address, sizeof address);
    }
    return AC_OK;
}

static ac_status find_devices(ac_cl_driver *driver)
{
    cl_platform_id platforms[AC_CL_MAX_DEVICES];
    cl_uint platform_count = 0;
    AC_TRY(AC_CL(driver, clGetPlatformIDs, AC_COUNT(platforms), platforms, &platform_count));

    /* One platform's failure must not hide the devices of another. */
    cl_int code = CL_DEVICE_NOT_FOUND;
    driver->device_count = 0;
    for (int i = 0; i < ac_min(platform_count, AC_COUNT(platforms)); i++) {
        cl_uint room = AC_CL_MAX_DEVICES - driver->device_count, count = 0;
        cl_int result = driver->clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, room,
                                               &driver->devices[driver->device_count], &count);
        if (result == CL_SUCCESS)
            driver->device_count += (int)ac_min(count, room);
        else
            code = result;
    }
    return driver->device_count ? AC_OK : ac_cl_check("clGetDeviceIDs", code);
}

static ac_status load(const char *name, ac_cl_driver *driver)
{
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        const char *reason = dlerror();
        size_t length = strlen(name);
        bool repeats_name = strncmp(reason, name, length) == 0 && reason[length] == ':';
        return ac_fail(AC_ERROR_DEVICE, "%s", repeats_name ? reason + length + 2 : reason);
    }
    AC_TRY(find_calls(library, driver));
    return find_devices(driver);
}

ac_status ac_cl_driver_open(const char *library, ac_cl_driver *driver)
{
    library = ac_cl_option(library, "AC_OPENCL_LIBRARY");
    char buffer[2000];
    ac_text tried = ac_text_in(buffer, sizeof buffer);
    for (int i = 0; i < (library ? 1 : AC_COUNT(usual_libraries)); i++) {
        const char *name = library ? library : usual_libraries[i];
        if (load(name, driver) == AC_OK)
            return AC_OK;
        ac_text_append(&tried, "\n  %s: %s", name, ac_error_message());
    }
    return ac_fail(AC_ERROR_DEVICE, "there is no OpenCL device; tried%s", buffer);
}
