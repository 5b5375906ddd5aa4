#include "ops/real_values.h"

#include "core/quantization.h"

#include <math.h>

ac_data_type sweep_byte_type(sweep *s)
{
    return sweep_one_in(s, 2) ? AC_TYPE_QASYMM8 : AC_TYPE_QASYMM8_SIGNED;
}

ac_tensor_info sweep_quantized(sweep *s, ac_tensor_info info, ac_data_type type, double range)
{
    double steps = ac_data_type_size(type) == 1 ? 255 : 65535;
    info.type = type;
    info.quantization =
        (ac_quantization){.scale = sweep_real(s, 0.7, 1.4) * (float)(range / steps)};
    if (ac_type_in(type, AC_ASYMMETRIC8_TYPES))
        info.quantization.zero_point = (int32_t)fmin(fmax(sweep_int(s, -40, 295), 0), 255) -
                                       (type == AC_TYPE_QASYMM8 ? 0 : 128);
    return info;
}

array *sweep_quantized_input(sweep *s, ac_tensor_info info)
{
    array *values = sweep_input(s, info);
    for (int64_t i = 0; s->number % 7 == 6 && i < values->count; i++)
        array_set(values, i, sweep_one_in(s, 4) ? -1e6 : 1e6);
    return values;
}

array *sweep_usual_output(sweep *s, ac_tensor_info usual, double range)
{
    if (sweep_one_in(s, 2))
        return sweep_output(s, usual);
    ac_data_type type = usual.type == AC_TYPE_QSYMM16 ? usual.type : sweep_byte_type(s);
    s->needs_output_infos = true;
    return sweep_output(s, sweep_quantized(s, usual, type, range));
}

double real_at(const array *values, int64_t index)
{
    const ac_quantization *own = &values->info.quantization;
    double value = array_get(values, index);
    return own->scale != 0 ? (value - own->zero_point) * own->scale : value;
}

void set_real(sweep *s, array *values, int64_t index, double real, double doubt)
{
    const ac_quantization *own = &values->info.quantization;
    if (own->scale == 0) {
        array_set(values, index, real);
        return;
    }
    double steps = (isnan(real) ? 0 : real / own->scale) + own->zero_point;
    array_set(values, index, steps - doubt);
    double below = array_get(values, index);
    array_set(values, index, steps + doubt);
    if (array_get(values, index) != below)
        s->tolerance = 1;
    array_set(values, index, steps);
}
