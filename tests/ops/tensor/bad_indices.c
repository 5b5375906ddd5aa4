/* An index outside its axis fails the run, or under OpenCL the next wait. */
#include "harness/contexts.h"
#include "harness/test.h"

#include <inttypes.h>
#include <stdio.h>

enum { GATHER, GATHER_ELEMENTS, GATHER_ND, GATHER_DEQUANTIZED, SCATTER_ELEMENTS, SCATTER_ND };
enum { ROI_ALIGN = SCATTER_ND + 1, ROI_POOLING, CROP_RESIZE, KINDS };
enum { SIZE = 5, COUNT = 3 }; /* of the axis, and of the indices */

typedef struct subject {
    ac_context *context;
    ac_tensor *indices, *dst;
    ac_function **function;
} subject;

static ac_tensor *floats(ac_context *context, ac_list shape)
{
    static const float values[4 * SIZE] = {10, 11, 12, 13, 14};
    return test_tensor(context, ac_array_info(AC_TYPE_F32, shape), values);
}

static ac_status configure(const subject *self, int kind)
{
    ac_context *context = self->context;
    ac_tensor *src = floats(context, kind >= ROI_ALIGN ? AC_LIST(SIZE, 1, 1, 1) : AC_LIST(SIZE));
    ac_tensor *updates = floats(context, AC_LIST(COUNT)),
              *boxes = floats(context, AC_LIST(COUNT, 4));
    ac_tensor *indices = self->indices, *dst = self->dst;
    ac_function **made = self->function;
    switch (kind) {
    case GATHER: return ac_gather_configure(src, indices, dst, NULL, made);
    case GATHER_ELEMENTS: return ac_gather_elements_configure(src, indices, dst, NULL, made);
    case GATHER_ND: return ac_gather_nd_configure(src, indices, dst, NULL, made);
    case GATHER_DEQUANTIZED:
        return ac_gather_dequantized_configure(
            indices, test_tensor(context, ac_array_info(AC_TYPE_U8, AC_LIST(SIZE, 2)), NULL), src,
            NULL, dst, NULL, made);
    case SCATTER_ELEMENTS:
        return ac_scatter_elements_configure(src, indices, updates, dst, NULL, made);
    case SCATTER_ND: return ac_scatter_nd_configure(src, indices, updates, dst, NULL, made);
    case ROI_ALIGN: return ac_roi_align_configure(src, boxes, indices, NULL, dst, NULL, made);
    case ROI_POOLING: return ac_roi_pooling_configure(src, boxes, indices, NULL, dst, NULL, made);
    default:
        return ac_crop_resize_configure(src, boxes, indices, dst,
                                        &(ac_crop_resize_params){.size = {1, 1}}, made);
    }
}

static subject make_subject(ac_context *context, int kind, ac_data_type type)
{
    ac_list shape = kind == GATHER_ND || kind == SCATTER_ND ? AC_LIST(COUNT, 1) : AC_LIST(COUNT);
    subject self = {context, test_tensor(context, ac_array_info(type, shape), NULL),
                    test_empty_tensor(context), test_function()};
    CHECK_OK(configure(&self, kind));
    return self;
}

/* The others are valid. */
static ac_status run_with(const subject *self, int64_t index)
{
    int64_t wide[COUNT] = {0, index, SIZE - 1};
    int32_t narrow[COUNT] = {0, (int32_t)index, SIZE - 1};
    CHECK_OK(ac_tensor_get_info(self->indices)->type == AC_TYPE_S64
                 ? ac_tensor_write(self->indices, wide, sizeof wide)
                 : ac_tensor_write(self->indices, narrow, sizeof narrow));
    return ac_function_run(*self->function);
}

static ac_status run_and_wait(const subject *self, int64_t index)
{
    AC_TRY(run_with(self, index));
    return ac_context_wait(self->context);
}

static void check_refused(const subject *self, int64_t index)
{
    char message[80];
    snprintf(message, sizeof message, "index %" PRId64 " is outside axis 0, of size 5", index);
    CHECK_ERROR(run_and_wait(self, index), AC_ERROR_INVALID, message);
    CHECK_OK(ac_context_wait(self->context));
    CHECK_OK(run_and_wait(self, 1));
}

TEST(an_index_outside_its_axis_fails_once)
{
    FOR_EACH_CONTEXT (context) {
        for (int kind = 0; kind < KINDS; kind++) {
            subject self = make_subject(context, kind, AC_TYPE_S32);
            check_refused(&self, SIZE);
            check_refused(&self, kind >= ROI_ALIGN ? -1 : -SIZE - 1);
            check_refused(&self, INT32_MIN);
            if (kind == CROP_RESIZE)
                continue;
            self = make_subject(context, kind, AC_TYPE_S64);
            check_refused(&self, (INT64_C(1) << 32) + 1); /* whose low half is valid */
            check_refused(&self, INT64_MIN);
        }
    }
}

TEST(a_bad_index_in_a_tuple_is_named_with_its_own_axis)
{
    FOR_EACH_CONTEXT (context) {
        ac_tensor *indices = test_tensor(context, ac_array_info(AC_TYPE_S32, AC_LIST(2, 2)),
                                         (int32_t[]){4, 1, 0, 3});
        ac_function **function = test_function();
        CHECK_OK(ac_gather_nd_configure(floats(context, AC_LIST(SIZE, 2)), indices,
                                        test_empty_tensor(context), NULL, function));
        ac_status status = ac_function_run(*function);
        CHECK_ERROR(status ? status : ac_context_wait(context), AC_ERROR_INVALID,
                    "gather_nd: index 3 is outside axis 1, of size 2");
    }
}

TEST(opencl_reports_a_bad_index_at_a_read_or_a_map)
{
    subject self = make_subject(test_opencl_context(), GATHER, AC_TYPE_S32);
    float values[COUNT];
    void *mapped;
    CHECK_OK(run_with(&self, 9));
    CHECK_OK(ac_function_run(*self.function));
    CHECK_ERROR(ac_tensor_read(self.dst, values, sizeof values), AC_ERROR_INVALID,
                "an earlier run of gather: index 9");
    CHECK_OK(run_with(&self, 8));
    CHECK_ERROR(ac_tensor_map(self.dst, AC_ACCESS_READ, &mapped), AC_ERROR_INVALID, "index 8");
    CHECK_ERROR(ac_tensor_unmap(self.dst), AC_ERROR_INVALID, "not mapped");
    CHECK_OK(run_with(&self, -2));
    CHECK_OK(ac_tensor_read(self.dst, values, sizeof values));
    CHECK(values[0] == 10 && values[1] == 13 && values[2] == 14);
}
