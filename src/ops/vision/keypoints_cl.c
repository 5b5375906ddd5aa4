#include "ops/vision/keypoints_cl.h"

extern const ac_cl_source ac_cl_keypoints;

/* As in keypoints.cl. */
enum { MAX_CHUNKS = 1024, STEP = AC_CL_GROUP_SIZE * 16 };

static ac_cl_launch start(const ac_call *call, const ac_cl_keypoint_map *map, const char *name)
{
    ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_keypoints, name);
    ac_cl_define_type(&launch, "T", map->scores.info.type);
    ac_cl_image(&launch, &map->scores);
    ac_cl_buffer(&launch, map->scratch);
    return launch;
}

ac_status ac_cl_list_keypoints(const ac_call *call, const ac_cl_keypoint_map *map,
                               const ac_operand *list, const ac_operand *count)
{
    const ac_tensor_info *scores = &map->scores.info;
    int64_t chunks = ac_min(ac_divide_up(ac_tensor_info_elements(scores), STEP), MAX_CHUNKS);
    AC_TRY(ac_cl_zero(call, map->scratch, AC_CL_KEYPOINT_SCRATCH));
    AC_TRY(ac_cl_zero(call, list->at, ac_tensor_info_dense_size(&list->info)));

    for (int digit = 0; digit < (int)ac_data_type_size(scores->type); digit++) {
        ac_cl_launch launch = start(call, map, "count_digits");
        ac_cl_int(&launch, digit);
        AC_TRY(ac_cl_run_groups(&launch, chunks, 1, 1));

        launch = start(call, map, "choose_digit");
        ac_cl_int(&launch, digit);
        ac_cl_int(&launch, list->info.shape[0]);
        ac_cl_buffer(&launch, count->at);
        AC_TRY(ac_cl_run(&launch, 1, 1, 1));
    }
    ac_cl_launch launch = start(call, map, "count_chunks");
    AC_TRY(ac_cl_run_groups(&launch, chunks, 1, 1));

    launch = start(call, map, "store_chunks");
    ac_cl_buffer(&launch, list->at);
    ac_cl_int(&launch, map->origin);
    ac_cl_float(&launch, map->strength_offset);
    return ac_cl_run_groups(&launch, chunks, 1, 1);
}
