/* Inside a graph an NCHW tensor lies in memory as NHWC. That must change no value. */
#include "core/geometry.h"
#include "ops/tensor/positions.h"

enum { FUNCTIONS = 6 };

static ac_status configure(int which, ac_tensor *src, ac_tensor *dst, ac_function **function)
{
    ac_pad_params pad = {AC_LIST(0, 1, 2, 9), AC_LIST(0, 0, 1, -1), .mode = AC_PAD_REFLECT};
    switch (which) {
    case 0:
        return ac_concatenate_configure((ac_tensor *[]){src, src}, 2, dst,
                                        &(ac_concatenate_params){1}, function);
    case 1: return ac_pad_configure(src, dst, &pad, function);
    case 2:
        return ac_channel_shuffle_configure(src, dst, &(ac_channel_shuffle_params){2}, function);
    case 3:
        return ac_depth_to_space_configure(src, dst, &(ac_space_to_depth_params){2, AC_DEPTH_CRD},
                                           function);
    case 4: return ac_reverse_configure(src, dst, &(ac_reverse_params){AC_LIST(1, 2)}, function);
    default:
        return ac_resize_configure(src, dst, &(ac_resize_params){.scale = {2, 1.5f}}, function);
    }
}

static array result_of(int which, ac_tensor *src, ac_tensor *dst)
{
    ac_function **function = test_function();
    CHECK_OK(configure(which, src, dst, function));
    CHECK_OK(ac_function_run(*function));
    return array_from_tensor(dst);
}

TEST(the_order_in_memory_changes_no_value)
{
    static const int channels_last[] = {0, 2, 3, 1};
    array values = array_of(nhwc_info(AC_TYPE_F32, AC_LAYOUT_NCHW, 2, 5, 7, 20));
    for (int i = 0; i < values.count; i++)
        array_set(&values, i, i);
    FOR_EACH_CONTEXT (context) {
        ac_tensor *dense = test_tensor(context, values.info, values.values);
        ac_tensor *turned =
            test_tensor(context, ac_info_in_order(&values.info, channels_last), values.values);
        for (int which = 0; which < FUNCTIONS; which++) {
            test_note("function %d", which);
            array expected = result_of(which, dense, test_empty_tensor(context));
            ac_tensor_info info = ac_info_in_order(&expected.info, channels_last);
            array kept = result_of(which, turned, test_tensor(context, info, NULL));
            array changed = result_of(which, turned, test_empty_tensor(context));
            array_check(&kept, &expected, 0);
            array_check(&changed, &expected, 0);
        }
    }
}
