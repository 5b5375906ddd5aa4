#include <arm_compute/runtime/pyramid.h>

#include "runtime/tensor.h"

struct ac_pyramid {
    ac_context *context;
    ac_pyramid_info info;
    ac_tensor *levels[AC_MAX_PYRAMID_LEVELS];
};

ac_status ac_pyramid_create(ac_context *context, const ac_pyramid_info *info, ac_pyramid **pyramid)
{
    AC_REQUIRE(context);
    AC_REQUIRE(pyramid);
    AC_TRY(ac_pyramid_info_validate(info));
    ac_pyramid *created = ac_context_new(context, sizeof *created);
    if (!created)
        return AC_ERROR_OUT_OF_MEMORY;
    created->context = ac_context_retain(context);
    created->info = *info;
    if (info->scale == 0)
        created->info.scale = AC_PYRAMID_SCALE_HALF;

    ac_status status = AC_OK;
    for (int level = 0; level < info->levels && status == AC_OK; level++) {
        ac_tensor_info image = ac_pyramid_info_level(info, level);
        status = ac_tensor_create_owned(context, &image, &created->levels[level]);
    }
    if (status == AC_OK)
        *pyramid = created;
    else
        ac_pyramid_destroy(created);
    return status;
}

void ac_pyramid_destroy(ac_pyramid *pyramid)
{
    if (!pyramid)
        return;
    for (int level = 0; level < pyramid->info.levels; level++)
        ac_tensor_release(pyramid->levels[level]);
    ac_context_delete_holder(pyramid->context, pyramid, 0);
}

const ac_pyramid_info *ac_pyramid_get_info(const ac_pyramid *pyramid)
{
    return pyramid ? &pyramid->info : NULL;
}

ac_tensor *ac_pyramid_level(const ac_pyramid *pyramid, int level)
{
    return pyramid && level >= 0 && level < pyramid->info.levels ? pyramid->levels[level] : NULL;
}

ac_status ac_pyramid_swap(ac_pyramid *first, ac_pyramid *second)
{
    AC_REQUIRE(first);
    AC_REQUIRE(second);
    if (first->info.levels != second->info.levels || first->info.scale != second->info.scale)
        return AC_INVALID("pyramids of %d levels at scale %g and of %d at %g cannot be swapped",
                          first->info.levels, first->info.scale, second->info.levels,
                          second->info.scale);
    for (int level = 0; level < first->info.levels; level++) {
        ac_status status = ac_tensor_swap(first->levels[level], second->levels[level]);
        if (status != AC_OK) {
            while (level-- > 0)
                ac_tensor_swap(first->levels[level], second->levels[level]);
            return status;
        }
    }
    return AC_OK;
}
