#include "ops/neural/gemm/centred_sums.h"
#include "harness/sweep.h"

SWEEP(centred_sums_are_those_of_centred_factors, 60,
      ac_configure(&ac_op_centred_sums, (ac_tensors){5, in}, (ac_tensors){1, out}, params,
                   function))
{
    ac_data_type a_type = sweep_one_in(s, 2) ? AC_TYPE_U8 : AC_TYPE_S8;
    ac_data_type b_type = sweep_one_in(s, 2) ? AC_TYPE_U8 : AC_TYPE_S8;
    ac_list shape = sweep_shape(s, sweep_int(s, 1, 3)), rows = shape;
    int64_t columns = sweep_length(s), depth = sweep_int(s, 1, 200);
    rows.values[rows.count - 1] = depth;
    array *sums = sweep_input(s, ac_array_info(AC_TYPE_S32, shape));
    array *a = sweep_input(s, ac_array_info(a_type, rows));
    array *b = sweep_input(s, ac_array_info(b_type, AC_LIST(depth, columns)));
    double a_zero_point = array_get(sweep_input(s, ac_array_info(a_type, (ac_list){0})), 0);
    ac_list each = sweep_one_in(s, 2) ? AC_LIST(columns) : (ac_list){0};
    array *zero_points =
        sweep_one_in(s, 3) ? sweep_no_input(s) : sweep_input(s, ac_array_info(b_type, each));

    array *dst = sweep_output(s, sums->info);
    for (int64_t i = 0; i < dst->count; i++) {
        int64_t m = i / columns, n = i % columns;
        double b_zero_point = zero_points ? array_get(zero_points, n % zero_points->count) : 0;
        double plain = 0, centred = 0;
        for (int64_t k = 0; k < depth; k++) {
            double x = array_get(a, m * depth + k), y = array_get(b, k * columns + n);
            plain += x * y;
            centred += (x - a_zero_point) * (y - b_zero_point);
        }
        array_set(sums, i, plain);
        array_set(dst, i, centred);
    }
}
