/* Listing devices, and choosing one. */
#include "backends/opencl/driver.h"
#include "base/float_mode.h"
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A driver refuses a buffer that is too short, so texts are read whole and cut afterwards. */
#define GET_TEXT(driver, call, object, property, field)                                            \
    do {                                                                                           \
        char whole[1024];                                                                          \
        AC_TRY(AC_CL_GET(driver, call, object, property, &whole));                                 \
        snprintf(field, sizeof field, "%.*s", (int)sizeof field - 1, whole);                       \
    } while (0)

ac_status ac_cl_describe_device(const ac_cl_driver *driver, cl_device_id device,
                                ac_opencl_device *description)
{
    cl_platform_id platform;
    cl_device_type type;
    cl_bool unified;
    cl_uint units;
    cl_ulong memory;
    AC_TRY(AC_CL_GET(driver, clGetDeviceInfo, device, CL_DEVICE_PLATFORM, &platform));
    AC_TRY(AC_CL_GET(driver, clGetDeviceInfo, device, CL_DEVICE_TYPE, &type));
    AC_TRY(AC_CL_GET(driver, clGetDeviceInfo, device, CL_DEVICE_HOST_UNIFIED_MEMORY, &unified));
    AC_TRY(AC_CL_GET(driver, clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS, &units));
    AC_TRY(AC_CL_GET(driver, clGetDeviceInfo, device, CL_DEVICE_GLOBAL_MEM_SIZE, &memory));
    *description = (ac_opencl_device){
        .is_gpu = type & CL_DEVICE_TYPE_GPU,
        .has_unified_memory = unified,
        .compute_units = (int)units,
        .memory_bytes = memory,
    };
    GET_TEXT(driver, clGetDeviceInfo, device, CL_DEVICE_NAME, description->name);
    GET_TEXT(driver, clGetDeviceInfo, device, CL_DEVICE_VERSION, description->version);
    GET_TEXT(driver, clGetDeviceInfo, device, CL_DRIVER_VERSION, description->driver);
    GET_TEXT(driver, clGetPlatformInfo, platform, CL_PLATFORM_NAME, description->platform);
    return AC_OK;
}

ac_status ac_opencl_devices(const ac_opencl_options *options, ac_opencl_device *devices,
                            int capacity, int *count)
{
    AC_IN_DEFAULT_FLOAT_MODE;
    AC_REQUIRE(count);
    if (capacity > 0)
        AC_REQUIRE(devices);
    ac_cl_driver driver;
    AC_TRY(ac_cl_driver_open(options ? options->library : NULL, &driver));
    for (int i = 0; i < capacity && i < driver.device_count; i++)
        AC_TRY(ac_cl_describe_device(&driver, driver.devices[i], &devices[i]));
    *count = driver.device_count;
    return AC_OK;
}

/* A small number is an index, and a larger one is part of a name, as in "740". */
static bool is_wanted(const char *wanted, int index, const ac_opencl_device *device)
{
    if (!wanted)
        return device->is_gpu;
    char *end;
    long number = strtol(wanted, &end, 10);
    if (!*end && number < AC_CL_MAX_DEVICES)
        return number == index;
    return strcasestr(device->name, wanted);
}

ac_status ac_cl_choose_device(const ac_cl_driver *driver, const char *wanted, cl_device_id *device)
{
    wanted = ac_cl_option(wanted, "AC_OPENCL_DEVICE");
    char buffer[1024];
    ac_text others = ac_text_in(buffer, sizeof buffer);
    for (int i = 0; i < driver->device_count; i++) {
        ac_opencl_device description;
        *device = driver->devices[i];
        AC_TRY(ac_cl_describe_device(driver, *device, &description));
        if (is_wanted(wanted, i, &description))
            return AC_OK;
        ac_text_append(&others, "%s%d (%s)", i ? ", " : "", i, description.name);
    }
    if (wanted)
        return ac_fail(AC_ERROR_DEVICE, "no OpenCL device is '%s'; there is %s", wanted, buffer);
    *device = driver->devices[0];
    return AC_OK;
}
