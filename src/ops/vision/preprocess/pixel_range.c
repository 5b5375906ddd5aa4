/* What a mean and a deviation mean: whether they are in pixels or in fractions of white. */
#include "ops/vision/preprocess/preprocess.h"

#include <math.h>

enum { CHANNELS = 3 };

/* A first value alone serves every channel. Only +0 counts as left out, so that -0 can say 0. */
static float value_for(const float *values, int channel)
{
    for (int i = 1; i < CHANNELS; i++)
        if (values[i] != 0 || signbit(values[i]))
            return values[channel];
    return values[0];
}

/* One of the given numbers that suggests each range, or 0. */
typedef struct hints {
    float fraction, pixels;
} hints;

static hints find_hints(const ac_preprocess_params *params)
{
    hints found = {0};
    for (int i = 0; i < 2 * CHANNELS; i++) {
        bool is_mean = i < CHANNELS;
        float value = is_mean ? params->mean[i] : params->deviation[i - CHANNELS];
        bool suits_both = value == 0 || (!is_mean && fabsf(value) == 1);
        if (!suits_both)
            *(fabsf(value) > 1 ? &found.pixels : &found.fraction) = value;
    }
    return found;
}

ac_pixel_statistics ac_pixel_statistics_of(const ac_preprocess_params *params)
{
    bool are_fractions =
        params->pixel_range ? params->pixel_range == 1 : find_hints(params).fraction != 0;
    float to_pixels = are_fractions ? UINT8_MAX : 1;
    ac_pixel_statistics result;
    for (int i = 0; i < CHANNELS; i++) {
        result.mean[i] = to_pixels * value_for(params->mean, i);
        result.deviation[i] = to_pixels * ac_float_or(value_for(params->deviation, i), 1);
    }
    return result;
}

bool ac_has_pixel_statistics(const ac_preprocess_params *params)
{
    bool has = params->pixel_range != 0;
    for (int i = 0; i < CHANNELS; i++)
        has |= params->mean[i] != 0 || params->deviation[i] != 0;
    return has;
}

ac_status ac_check_pixel_statistics(const ac_preprocess_params *params)
{
    if (params->pixel_range > 1 && params->pixel_range != UINT8_MAX)
        return AC_INVALID("pixel_range is %d, but must be 1 or 255", params->pixel_range);
    ac_pixel_statistics statistics = ac_pixel_statistics_of(params);
    for (int i = 0; i < CHANNELS; i++)
        if (!isfinite(statistics.mean[i]) || !isnormal(statistics.deviation[i]))
            return AC_INVALID("channel %d cannot have mean %g and deviation %g", i,
                              value_for(params->mean, i), value_for(params->deviation, i));
    hints found = find_hints(params);
    if (!params->pixel_range && found.fraction != 0 && found.pixels != 0)
        return AC_INVALID("of the mean and the deviation, %g suits pixels from 0 to 1, and %g "
                          "pixels from 0 to 255; give both in one range, or set pixel_range "
                          "(--pixel-range) to 1 or 255",
                          found.fraction, found.pixels);
    return AC_OK;
}
