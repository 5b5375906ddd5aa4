#include <arm_compute/utils/random.h>

#include "values.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* SplitMix64 */
static uint64_t next_bits(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static void generate(const ac_values *values, uint64_t state, double low, double high)
{
    char kind = ac_type_kind(values->info.type);
    bool whole_range = low == 0 && high == 0;
    if (whole_range)
        low = kind == 'f' ? -1 : 0, high = 1;
    for (size_t i = 0; i < values->count; i++) {
        uint8_t *at = values->data + i * values->value_size;
        uint64_t bits = next_bits(&state);
        if (whole_range && (kind == 'i' || kind == 'u')) {
            memcpy(at, &bits, values->value_size);
            continue;
        }
        double unit = (double)(bits >> 11) * 0x1p-53;
        double value =
            kind == 'f' ? low * (1 - unit) + high * unit : low + floor(unit * (high - low + 1));
        ac_scalar_store(values->info.type, at, fmin(fmax(value, low), high));
    }
}

ac_status ac_tensor_fill_random(ac_tensor *tensor, uint64_t seed, double low, double high)
{
    AC_TRY(ac_check_tensor(tensor));
    ac_data_type type = ac_tensor_get_info(tensor)->type;
    if (!isfinite(low) || !isfinite(high) || low > high || !ac_type_holds(type, low) ||
        !ac_type_holds(type, high))
        return ac_fail(AC_ERROR_INVALID, "random fill: %g to %g is not a range of %s values", low,
                       high, ac_data_type_name(type));
    ac_values values;
    AC_TRY(ac_values_allocate(tensor, &values));
    generate(&values, seed, low, high);
    ac_status status = ac_tensor_write(tensor, values.data, values.count * values.value_size);
    free(values.data);
    return status;
}
