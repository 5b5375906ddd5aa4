#include "ops/neural/recurrent/quantized_lstm.h"
#include "ops/quantized_common/layer_simd.h"

enum { INPUT_GATE, OUTPUT_GATE, FORGET_GATE, CANDIDATE, GATES };

SIMD_INLINE vf32 times(vf32 values, float factor)
{
    return f32_multiply(values, f32_splat(factor));
}

SIMD_INLINE vs32 to_s16(vf32 centered)
{
    return s32_into_range(s32_round_centered(centered), (ac_output_range){0, INT16_MIN, INT16_MAX});
}

SIMD_INLINE vf32 look_up(ac_address table, vf32 centered)
{
    int32_t offsets[F32_LANES];
    s32_store(offsets, (to_s16(centered) & UINT16_MAX) << 1);
    return f32_from_s32((vs32)(u32_gather(table.data, offsets) << 16) >> 16);
}

SIMD_INLINE vf32 sums_at(ac_address sums, size_t index, size_t count)
{
    return f32_from_s32(s32_load_first((const int32_t *)sums.data + index, count));
}

void AC_SIMD(ac_quantized_lstm_row)(const ac_lstm_cell *given, size_t row)
{
    const ac_lstm_cell own = *given;
    for (size_t unit = 0; unit < own.units; unit += F32_LANES) {
        size_t count = (size_t)ac_min((int64_t)(own.units - unit), F32_LANES),
               at = row * own.units + unit;
        vf32 gates[GATES];
        for (size_t gate = 0; gate < GATES; gate++) {
            size_t index = (row * GATES + gate) * own.units + unit;
            gates[gate] =
                look_up(gate == CANDIDATE ? own.tanh : own.logistic,
                        f32_add(times(sums_at(own.src_sums, index, count), own.src_factor),
                                times(sums_at(own.hidden_sums, index, count), own.hidden_factor)));
        }
        vf32 old = f32_from_s32(
            s16_widen_low(s16_load_first((const int16_t *)own.old_cell.data + at, count)));
        vs32 cell = to_s16(
            f32_add(times(f32_multiply(gates[FORGET_GATE], old), 0x1p-15f),
                    times(f32_multiply(gates[INPUT_GATE], gates[CANDIDATE]), own.update_factor)));
        vf32 squashed = look_up(own.tanh, times(f32_from_s32(cell), own.cell_factor));
        vs32 hidden = s32_round_centered(
            times(f32_multiply(gates[OUTPUT_GATE], squashed), own.output_factor));
        s16_store_first((int16_t *)own.new_cell.data + at, s16_narrow(cell, cell), count);
        u8_store_first((uint8_t *)own.new_hidden.data + at,
                       u8_from_centered((vs32[]){hidden, hidden, hidden, hidden}, own.hidden),
                       count);
    }
}
