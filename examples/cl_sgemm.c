#include "examples/sgemm.h"

int main(int argc, char **argv)
{
    return sgemm_main(argc, argv, AC_TARGET_OPENCL);
}
