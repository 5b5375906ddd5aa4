#include <arm_compute/core/pyramid_info.h>

#include "base/common.h"
#include "core/describe.h"
#include "core/geometry.h"

#include <math.h>

ac_status ac_pyramid_info_validate(const ac_pyramid_info *info)
{
    AC_REQUIRE(info);
    if (info->levels < 1 || info->levels > AC_MAX_PYRAMID_LEVELS)
        return AC_INVALID("a pyramid has 1 to %d levels, not %d", AC_MAX_PYRAMID_LEVELS,
                          info->levels);
    if (!(info->scale >= 0 && info->scale < 1))
        return AC_INVALID("a pyramid's scale lies between 0 and 1, not at %g", info->scale);
    AC_TRY(ac_tensor_info_validate(&info->base));
    if (info->base.rank != 2 || ac_tensor_info_elements(&info->base) == 0)
        return AC_INVALID("a pyramid's base is an image, not %s", ac_describe(&info->base).text);
    return AC_OK;
}

static int64_t orb_size(int64_t size, int level)
{
    static const float steps[] = {1, AC_PYRAMID_SCALE_ORB, 0.70710678f, 0.59460356f};
    for (; level >= AC_COUNT(steps); level -= AC_COUNT(steps))
        size = ac_divide_up(size, 2);
    return level ? (int64_t)ceilf((float)size * steps[level]) : size;
}

static int64_t level_size(int64_t size, float scale, int level)
{
    if (scale == AC_PYRAMID_SCALE_ORB)
        return orb_size(size, level);
    for (; level > 0; level--)
        size = ac_max(1, (int64_t)((float)(size + 1) * scale));
    return size;
}

ac_tensor_info ac_pyramid_info_level(const ac_pyramid_info *info, int level)
{
    if (!info)
        return (ac_tensor_info){0};
    float scale = info->scale != 0 ? info->scale : AC_PYRAMID_SCALE_HALF;
    ac_tensor_info result =
        ac_info_reshaped(&info->base, AC_LIST(level_size(info->base.shape[0], scale, level),
                                              level_size(info->base.shape[1], scale, level)));
    result.padding = info->base.padding;
    return result;
}
