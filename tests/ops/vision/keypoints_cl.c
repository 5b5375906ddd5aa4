#include "ops/vision/keypoints_cl.h"

#include "harness/array.h"
#include "harness/contexts.h"
#include "harness/random.h"
#include "harness/test.h"
#include "runtime/tensor.h"

#include <stdlib.h>

typedef struct keypoint {
    int64_t index;
    double score;
} keypoint;

static int by_index(const void *a, const void *b)
{
    return (int)(((const keypoint *)a)->index - ((const keypoint *)b)->index);
}

static int by_strength(const void *a, const void *b)
{
    double first = ((const keypoint *)a)->score, second = ((const keypoint *)b)->score;
    return first == second ? by_index(a, b) : first > second ? -1 : 1;
}

/* Returns how many are found. */
static int64_t expect_list(const array *scores, array *list)
{
    keypoint *all = test_allocate((size_t)scores->count * sizeof *all);
    int64_t found = 0, width = scores->info.shape[1];
    for (int64_t i = 0; i < scores->count; i++)
        if (array_get(scores, i) > 0)
            all[found++] = (keypoint){i, array_get(scores, i)};
    int64_t stored = ac_min(found, list->info.shape[0]);
    qsort(all, (size_t)found, sizeof *all, by_strength);
    qsort(all, (size_t)stored, sizeof *all, by_index);
    for (int64_t i = 0; i < stored; i++) {
        int64_t x = all[i].index % width, y = all[i].index / width;
        array_set(list, 3 * i, (double)x + 2);
        array_set(list, 3 * i + 1, (double)y + 2);
        array_set(list, 3 * i + 2, all[i].score);
    }
    return found;
}

static ac_operand operand_of(ac_tensor *tensor)
{
    CHECK_OK(ac_tensor_allocate(tensor));
    return ac_operand_at(tensor->info, ac_storage_address(tensor->storage, 0), 0);
}

static void check_list(ac_data_type type, int height, int width, int capacity)
{
    ac_context *context = test_opencl_context();
    test_note("%s [%d,%d] into %d", ac_data_type_name(type), height, width, capacity);
    array scores = array_of(ac_array_info(type, AC_LIST(height, width)));
    random_state random = (random_state)capacity;
    for (int64_t i = 0; i < scores.count; i += random_int(&random, 1, 20)) {
        /* Many ties, and floats that differ in only one of their bytes. */
        double level = random_int(&random, -2, 5);
        level += random_int(&random, 0, 1) * 0x1p-10;
        array_set(&scores, i, level + random_int(&random, 0, 1) * 0x1p-20);
    }
    array expected = array_of(ac_array_info(AC_TYPE_F32, AC_LIST(capacity, 3)));
    int64_t found = expect_list(&scores, &expected);

    ac_tensor *scratch =
        test_tensor(context, ac_array_info(AC_TYPE_U8, AC_LIST(AC_CL_KEYPOINT_SCRATCH)), NULL);
    ac_tensor *list = test_tensor(context, expected.info, NULL);
    ac_tensor *count = test_tensor(context, ac_array_info(AC_TYPE_S32, AC_LIST(2)), NULL);
    ac_operand outputs[] = {operand_of(list), operand_of(count)};
    ac_cl_keypoint_map map = {operand_of(test_tensor(context, scores.info, scores.values)),
                              .origin = 2, .scratch = operand_of(scratch).at};
    CHECK_OK(ac_cl_list_keypoints(&(ac_call){.context = context}, &map, &outputs[0], &outputs[1]));

    const int32_t *counts = test_values(count);
    CHECK_EQUAL(counts[0], ac_min(found, capacity));
    CHECK_EQUAL(counts[1], found);
    array actual = array_from_tensor(list);
    array_check(&actual, &expected, 0);
}

TEST(a_keypoint_list_keeps_the_strongest_in_raster_order)
{
    for (int i = 0; i < 2; i++) {
        ac_data_type type = i ? AC_TYPE_F32 : AC_TYPE_U8;
        for (int capacity = 0; capacity < 400; capacity += 1 + capacity)
            check_list(type, 37, 61, capacity);
        if (!test_is_small()) /* a work-group takes several steps */
            check_list(type, 1201, 1801, 30000);
    }
}
