#include "fuzz/fuzz.h"

#include <math.h>

bool fuzz_wav(ac_context *context, ac_span input)
{
    ac_wav_params params = {.memory = {input.data, input.size}};
    ac_tensor *sound;
    if (ac_wav_load(context, NULL, &params, &sound) != AC_OK)
        return false;
    const ac_tensor_info *info = ac_tensor_get_info(sound);
    void *samples;
    FUZZ_EXPECT(info->rank == 1 && info->shape[0] > 0);
    FUZZ_EXPECT(ac_tensor_map(sound, AC_ACCESS_READ, &samples) == AC_OK);
    for (int64_t i = 0; i < info->shape[0]; i++)
        FUZZ_EXPECT(isfinite(((const float *)samples)[i]));
    FUZZ_EXPECT(ac_tensor_unmap(sound) == AC_OK);
    ac_tensor_destroy(sound);
    return true;
}
