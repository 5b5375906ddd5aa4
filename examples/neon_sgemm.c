#include "examples/sgemm.h"

int main(int argc, char **argv)
{
    return sgemm_main(argc, argv, PREFERS_CPU);
}
