#include "ops/detection/suppression/suppression.h"
#include "simd/simd.h"

static size_t first_reaching(const float *scores, size_t count, float least)
{
    size_t i = 0;
    while (i + F32_LANES <= count &&
           !simd_any((vu8)f32_less_equal(f32_splat(least), f32_load(scores + i))))
        i += F32_LANES;
    while (i < count && !(scores[i] >= least))
        i++;
    return i;
}

SIMD_INLINE vf32 common_length(const float *lows, const float *highs, float low, float high,
                               float margin)
{
    vf32 length = f32_subtract(f32_min(f32_load(highs), f32_splat(high)),
                               f32_max(f32_load(lows), f32_splat(low)));
    return f32_max(f32_splat(0), f32_add(length, f32_splat(margin)));
}

/* Vectors find the boxes that come close to the threshold. An exact division, which Armv7's
 * vectors lack, decides. */
static size_t first_overlap(const ac_kept_boxes *kept, size_t first, ac_box box, float threshold,
                            float *overlap)
{
    vf32 area = f32_splat(ac_box_area(box, kept->margin)), nearly = f32_splat(0.999f * threshold);
    for (size_t i = first; i < kept->count; i += F32_LANES) {
        vf32 common =
            f32_multiply(common_length(kept->x1 + i, kept->x2 + i, box.x1, box.x2, kept->margin),
                         common_length(kept->y1 + i, kept->y2 + i, box.y1, box.y2, kept->margin));
        vf32 either = f32_subtract(f32_add(f32_load(kept->area + i), area), common);
        vs32 close = f32_less(f32_multiply(nearly, either), common);
        if (!simd_any((vu8)close))
            continue;
        for (size_t lane = 0; lane < F32_LANES && i + lane < kept->count; lane++)
            if (close[lane] && (*overlap = common[lane] / either[lane]) > threshold)
                return i + lane;
    }
    return kept->count;
}

const ac_suppression_kernels AC_SIMD(ac_suppression_table) = {first_reaching, first_overlap};
