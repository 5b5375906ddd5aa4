/* builder FILE OPTIONS [FILE OPTIONS...]
 *
 * Builds each program, from OpenCL C or from a .spv file, on the first device. After whatever the
 * compiler prints, a line gives the processor's milliseconds and the first kernel's private bytes.
 */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <err.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static char text[1 << 22];

static cl_program read_program(cl_context context, const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        err(1, "%s", path);
    size_t size = fread(text, 1, sizeof text, file);
    fclose(file);
    if (strstr(path, ".spv"))
        return clCreateProgramWithIL(context, text, size, NULL);
    return clCreateProgramWithSource(context, 1, &(const char *){text}, &size, NULL);
}

int main(int argc, char **argv)
{
    cl_platform_id platform;
    cl_device_id device;
    if (clGetPlatformIDs(1, &platform, NULL) ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
        errx(1, "there is no device");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    setvbuf(stdout, NULL, _IONBF, 0);
    for (int i = 1; i + 1 < argc; i += 2) {
        cl_program program = read_program(context, argv[i]);
        clock_t start = clock();
        if (clBuildProgram(program, 1, &device, argv[i + 1], NULL, NULL)) {
            clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL);
            errx(1, "%s", text);
        }
        double ms = 1e3 * (double)(clock() - start) / CLOCKS_PER_SEC;
        cl_kernel kernels[256];
        cl_ulong bytes;
        if (clCreateKernelsInProgram(program, 256, kernels, NULL) ||
            clGetKernelWorkGroupInfo(kernels[0], device, CL_KERNEL_PRIVATE_MEM_SIZE, sizeof bytes,
                                     &bytes, NULL))
            errx(1, "%s has no kernel", argv[i]);
        printf("\nBUILT %.0f %lu\n", ms, (unsigned long)bytes);
    }
    return 0;
}
