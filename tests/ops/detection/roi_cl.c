/* The division that places the edges of bins, which the tests' drivers already round correctly. */
#include "backends/opencl/launch.h"
#include "harness/contexts.h"
#include "harness/random.h"
#include "harness/test.h"
#include "runtime/tensor.h"

#include <math.h>

extern const ac_cl_source ac_cl_roi;

static const ac_cl_source remainders = {
    "remainders.cl",
    "kernel void remainders(GRID, BUFFER(rows)) {\n"
    "    GUARD_GRID(); OPEN_BUFFER(float, rows); rows += 4 * get_global_id(0);\n"
    "    rows[3] = remainder_of((float2)rows[0], (float2)rows[1], (float2)rows[2]).x;\n"
    "}\n",
    (const ac_cl_source *const[]){&ac_cl_roi, NULL},
};

TEST(the_remainder_of_a_rough_quotient_is_that_of_fma)
{
    enum { ROWS = 2000 };
    float(*rows)[4] = test_allocate(ROWS * sizeof *rows);
    random_state random = 1;
    for (int i = 0; i < ROWS; i++) {
        float a = (float)random_int(&random, -(1 << 24), 1 << 24) / 128;
        float b = (float)random_int(&random, 1, i % 2 ? 20 : 1 << 17), rough = a / b;
        for (int ulps = random_int(&random, 0, 3); ulps > 0; ulps--)
            rough = nextafterf(rough, i % 4 < 2 ? INFINITY : -INFINITY);
        rows[i][0] = a, rows[i][1] = b, rows[i][2] = rough;
    }
    ac_call call = {.context = test_opencl_context()};
    ac_tensor *tensor =
        test_tensor(call.context, ac_array_info(AC_TYPE_F32, AC_LIST(ROWS, 4)), rows);
    ac_cl_launch launch = ac_cl_kernel(&call, &remainders, "remainders");
    ac_cl_buffer(&launch, ac_storage_address(tensor->storage, 0));
    CHECK_OK(ac_cl_run(&launch, ROWS, 1, 1));
    rows = test_values(tensor);
    for (int i = 0; i < ROWS; i++) {
        test_note("%a / %a", rows[i][0], rows[i][1]);
        CHECK(rows[i][3] == fmaf(-rows[i][2], rows[i][1], rows[i][0]));
    }
}
