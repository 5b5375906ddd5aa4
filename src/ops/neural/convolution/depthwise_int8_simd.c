#include "ops/neural/convolution/depthwise_int8_taps.h"
#include "simd/transpose.h"

#if defined(AC_SIMD_NEON) && defined(__aarch64__)
#include "ops/neural/convolution/depthwise_int8_pairs.h"
#endif

/* Zipping works within 16 bytes, and leaves the channels as u8_requantize() wants them. */
static int lane_of(int channel)
{
    return channel % 16 / 4 * F32_LANES + channel / 16 * 4 + channel % 4;
}

/* Returns the sum of the weights less their zero point. */
static int32_t pack_channel(tap *taps, const ac_depthwise_int8 *layer, const ac_int8_column *column,
                            ptrdiff_t lane)
{
    int32_t sum = 0, zero_point = layer->weights.zero_point;
    for (int64_t x = 0; x < column->sizes[1]; x++) {
        for (int64_t y = 0; y < layer->groups * LINES; y++) {
            int32_t value = zero_point;
            if (y < column->sizes[0])
                value = (int8_t)(column->data[y * column->strides[0] + x * column->strides[1]] ^
                                 layer->weights.flip);
            weight stored = (weight)(KEEPS_ZERO_POINT ? value : value - zero_point);
            weight *slots = (weight *)&taps[x * layer->groups + y / LINES];
            memcpy(slots + lane * SLOTS + y % LINES, &stored, sizeof stored);
            sum += value - zero_point;
        }
    }
    return sum;
}

static void pack(const ac_call *call, const ac_depthwise_int8 *layer, int64_t index)
{
    block *packed = ac_advance(call->packed.data, index * layer->block_bytes);
    memset(packed, 0, layer->block_bytes);
    int64_t channels = layer->product.groups;
    int64_t first = (int64_t)first_channel((size_t)index, (size_t)channels);
    int32_t given[U8_LANES], biases[U8_LANES];
    float multipliers[U8_LANES];
    for (int i = 0; i < U8_LANES; i++) {
        ac_int8_column column =
            ac_quantized_column(call, &layer->product.output, ac_min(first + i, channels - 1));
        int lane = lane_of(i);
        int64_t sum = pack_channel(packed->taps, layer, &column, lane);
        given[lane] = column.bias;
        biases[lane] = (int32_t)(column.bias - sum * layer->src.zero_point);
        multipliers[lane] = column.multiplier;
    }
    memcpy(packed->biases, biases, sizeof biases);
    const int64_t *size = layer->product.window.size;
    prepare_byte_multipliers(&packed->multipliers, multipliers, given, U8_LANES, size[0] * size[1]);
}

/* tile_zip() in each 16 bytes. */
SIMD_INLINE vu8 zip(vu8 a, vu8 b, ptrdiff_t half, int size)
{
#if defined(AC_SIMD_AVX512) || defined(AC_SIMD_AVX2)
    if (size == 1)
        return (vu8)(half ? X86_BINARY(unpackhi_epi8, a, b) : X86_BINARY(unpacklo_epi8, a, b));
    return (vu8)(half ? X86_BINARY(unpackhi_epi16, a, b) : X86_BINARY(unpacklo_epi16, a, b));
#else
    return tile_zip(a, b, (int)half, size);
#endif
}

SIMD_INLINE tap interleave(const vu8 *lines)
{
    tap result;
    EACH (i, PLANES) {
#if defined(SIMD_HAS_BYTE_DOT) /* the fourth slot meets a weight of zero */
        vu8 plane =
            zip(zip(lines[0], lines[1], i / 2, 1), zip(lines[2], lines[2], i / 2, 1), i % 2, 2);
#elif defined(AC_SIMD_NEON)
        vu16 plane = i ? u8_widen_high(lines[0]) : u8_widen_low(lines[0]);
#else
        vu8 plane = zip(zip(lines[0], lines[1], i / 2, 1), u8_splat(0), i % 2, 1);
#endif
        result.planes[i] = (vs32)plane;
    }
    return result;
}

SIMD_INLINE void add_tap(vs32 *sums, const tap *values, const tap *weights)
{
    EACH (i, 4) {
        vs32 x = values->planes[i * PLANES / 4], y = weights->planes[i * PLANES / 4];
#if !defined(AC_SIMD_NEON) || defined(SIMD_HAS_BYTE_DOT)
        sums[i] = s32_add_dots(sums[i], x, y);
#elif defined(                                                                                     \
    __aarch64__) /* with the intrinsics, gcc 12 keeps each half in a register of its own */
        if (i % 2)
            __asm__("smlal2 %0.4s, %1.8h, %2.8h" : "+w"(sums[i]) : "w"(x), "w"(y));
        else
            __asm__("smlal %0.4s, %1.4h, %2.4h" : "+w"(sums[i]) : "w"(x), "w"(y));
#else
        int16x8_t a = (int16x8_t)x, b = (int16x8_t)y;
        sums[i] = (vs32)(i % 2 ? vmlal_s16((int32x4_t)sums[i], vget_high_s16(a), vget_high_s16(b))
                               : vmlal_s16((int32x4_t)sums[i], vget_low_s16(a), vget_low_s16(b)));
#endif
    }
}

SIMD_INLINE void put_tap(tap *place, tap value)
{
    EACH (i, PLANES)
        place->planes[i] = value.planes[i];
}

SIMD_INLINE tap load_tap(const tap *place)
{
    tap loaded;
    EACH (i, PLANES)
        loaded.planes[i] = SIMD_PINNED(place->planes[i]);
    return loaded;
}

/* Goes along a group of lines. A line in the padding stays on one pixel of zero points. */
typedef struct reader {
    const uint8_t *pixels[LINES];
    size_t steps[LINES];
    size_t x, inside, channels; /* x wraps around in the padding on the left */
    vu8 flips;
    const vu8 *outside;
} reader;

SIMD_INLINE reader open_reader(const pass *work, size_t group, size_t channels)
{
    const ac_depthwise_int8_part *part = work->part;
    reader result = {.x = -part->before,
                     part->inside,
                     channels,
                     u8_splat(work->layer->src.flip),
                     &work->outside};
    EACH (i, LINES) {
        const uint8_t *line = part->lines[group * LINES + i];
        result.pixels[i] = line ? line + work->first : (const uint8_t *)&work->outside;
        result.steps[i] = line ? work->layer->product.src_strides[2] : 0;
    }
    return result;
}

SIMD_INLINE tap read_column(reader *from)
{
    vu8 lines[LINES];
    if (__builtin_expect(from->x++ < from->inside, true)) {
        EACH (i, LINES) {
            lines[i] = u8_load_some(from->pixels[i], from->channels) ^ from->flips;
            from->pixels[i] += from->steps[i];
        }
    } else {
        EACH (i, LINES)
            lines[i] = *from->outside ^ from->flips;
    }
    return interleave(lines);
}

SIMD_INLINE void start_sums(vs32 *sums, const block *packed)
{
    EACH (i, 4)
        sums[i] = packed->biases[i];
}

/* For multipliers that are quick. It may overwrite the sums. */
SIMD_INLINE vu8 requantize(vs32 sums[4], const byte_multipliers *by, byte_range range)
{
#if defined(AC_SIMD_NEON) && defined(__aarch64__)
    vu8 bytes;
    u8_requantize_rows(&bytes, (vs32(*)[4])sums, 1, 4, by, range);
    return bytes;
#else
    return u8_requantize(sums, 4, by, range, true);
#endif
}

/* With dot products: a 3x3 window of one group, without dilation, whose stride is the constant 1 or
 * 2. Each column is added to the sums of all the windows that it lies in, and never leaves the
 * registers. */
SIMD_INLINE void slide_in_registers(const pass *work, int stride)
{
    const ac_quantized_product *product = &work->layer->product;
    const size_t channels = MASKS_TAILS ? work->channels : U8_LANES;
    const size_t dst_stride = product->dst_stride;
    const byte_range range = byte_range_of(product->output.range.zero_point,
                                           product->output.range.low, product->output.range.high);
    const block *packed = work->packed;
    const tap left = packed->taps[0], middle = packed->taps[1], right = packed->taps[2];
    reader from = open_reader(work, 0, channels);

    vs32 sums[4], next[4];
    tap column = read_column(&from);
    start_sums(sums, packed);
    add_tap(sums, &column, &left);
    if (stride == 1) {
        column = read_column(&from);
        add_tap(sums, &column, &middle);
        start_sums(next, packed);
        add_tap(next, &column, &left);
    }
    uint8_t *dst = work->part->dst + work->first;
    for (size_t x = 0, count = work->part->count; x < count; x++) {
        if (stride == 2) {
            column = read_column(&from);
            add_tap(sums, &column, &middle);
        }
        column = read_column(&from);
        add_tap(sums, &column, &right);
        u8_store_some(dst + x * dst_stride, requantize(sums, &packed->multipliers, range),
                      channels);
        if (stride == 1) {
            EACH (i, 4)
                sums[i] = next[i];
            add_tap(sums, &column, &middle);
        }
        start_sums(stride == 1 ? next : sums, packed);
        add_tap(stride == 1 ? next : sums, &column, &left);
    }
}

/* What the loop over the pixels needs, where no store can change it. */
typedef struct sliding {
    size_t width, groups; /* of the window */
    size_t dilation;      /* in taps */
    bool has_zero_point;  /* in the weights */
    tap zero_point;       /* as weights */
    const tap *weights;
} sliding;

SIMD_INLINE void add_window(vs32 *sums, const tap *values, const sliding *window, bool is_3x3)
{
    vs32 excess[4] = {0};
    if (is_3x3) {
        tap next = load_tap(values); /* a tap ahead, for the cores that issue in order */
        EACH (i, 3 * GROUPS_OF_THREE) {
            tap column = next;
            int after = i + 1;
            if (after < 3 * GROUPS_OF_THREE)
                next = load_tap(
                    &values[after / GROUPS_OF_THREE * window->dilation + after % GROUPS_OF_THREE]);
            add_tap(sums, &column, &window->weights[i]);
            if (window->has_zero_point)
                add_tap(excess, &column, &window->zero_point);
        }
    }
    const tap *weights = window->weights;
    for (size_t x = 0; !is_3x3 && x < window->width; x++, values += window->dilation) {
        for (size_t group = 0; group < window->groups; group++) {
            const tap column = load_tap(&values[group]), factors = load_tap(weights++);
            add_tap(sums, &column, &factors);
            if (window->has_zero_point)
                add_tap(excess, &column, &window->zero_point);
        }
    }
    EACH (i, 4)
        sums[i] = (vs32)((vu32)sums[i] - (vu32)excess[i]);
}

/* Several pixels, `step` taps apart, share each load of the weights. */
enum { SHARING_PIXELS = 4 };
SIMD_INLINE void add_windows(vs32 (*sums)[4], const tap *values, size_t step, const sliding *window)
{
    const tap *weights = window->weights;
    for (size_t x = 0; x < window->width; x++, values += window->dilation) {
        for (size_t group = 0; group < window->groups; group++) {
            tap shared = load_tap(weights++), next = load_tap(&values[group]);
            EACH (i, SHARING_PIXELS) {
                tap own = next;
                if (i + 1 < SHARING_PIXELS)
                    next = load_tap(&values[(i + 1) * step + group]);
                add_tap(sums[i], &own, &shared);
            }
        }
    }
}

/* Undoes lane_of(), four channels at a time. */
SIMD_INLINE void store_sums(uint8_t *dst, const vs32 *sums, size_t channels)
{
    enum { QUAD_BYTES = 4 * sizeof(int32_t) };
    typedef int32_t quad __attribute__((vector_size(QUAD_BYTES)));
    EACH (i, U8_LANES / 4) {
        const int lane = i / 4 * 4;
        vs32 own = sums[i % 4];
        quad four = {own[lane], own[lane + 1], own[lane + 2], own[lane + 3]};
        size_t done = (size_t)i * 4;
        if (done + 4 <= channels)
            memcpy(dst + i * QUAD_BYTES, &four, QUAD_BYTES);
        else
            for (size_t c = done; c < channels; c++)
                ((int32_t *)dst)[c] = four[c - done];
    }
}

/* If `is_3x3`, the channels fill a vector or are masked, and any multipliers are quick. */
SIMD_INLINE void convolve_block(const pass *work, bool is_3x3, bool has_zero_point,
                                bool stores_sums)
{
    const ac_quantized_product *product = &work->layer->product;
    const size_t channels = is_3x3 && !MASKS_TAILS ? U8_LANES : work->channels;
    const size_t groups = is_3x3 ? GROUPS_OF_THREE : (size_t)work->layer->groups;
    for (size_t group = 0; group < groups; group++) {
        reader from = open_reader(work, group, channels);
        tap *columns = (tap *)work->part->columns + group;
        for (size_t x = 0, total = work->part->total; x < total; x++)
            put_tap(&columns[x * groups], read_column(&from));
    }

    const block *packed = work->packed;
    sliding window = {(size_t)product->window.size[1], groups,
                      (size_t)product->window.dilation[1] * groups, has_zero_point,
                      .weights = packed->taps};
    EACH (i, PLANES)
        window.zero_point.planes[i] = s32_splat((uint8_t)work->layer->weights.zero_point * 0x10101);
    tap held[3 * GROUPS_OF_THREE];
    if (is_3x3 && SIMD_REGISTERS == 32) {
        EACH (i, 3 * GROUPS_OF_THREE)
            put_tap(&held[i], packed->taps[i]);
        window.weights = held;
    }

    const byte_multipliers *multipliers = &packed->multipliers;
    const byte_range range = byte_range_of(product->output.range.zero_point,
                                           product->output.range.low, product->output.range.high);
    const size_t step = (size_t)product->window.stride[1] * groups, stride = product->dst_stride;
    const tap *values = work->part->columns;
    uint8_t *dst = work->part->dst + work->first * (stores_sums ? sizeof(int32_t) : 1);
    size_t x = 0, count = work->part->count;
    if (!is_3x3 && !has_zero_point && SIMD_REGISTERS == 32 &&
        (stores_sums || multipliers->are_quick)) {
        for (; x + SHARING_PIXELS <= count; x += SHARING_PIXELS) {
            vs32 sums[SHARING_PIXELS][4];
            EACH (i, SHARING_PIXELS)
                start_sums(sums[i], packed);
            add_windows(sums, values + x * step, step, &window);
            EACH (i, SHARING_PIXELS) {
                uint8_t *pixel = dst + (x + i) * stride;
                if (stores_sums)
                    store_sums(pixel, sums[i], channels);
                else
                    u8_store_some(pixel, requantize(sums[i], multipliers, range), channels);
            }
        }
    }
    for (; x < count; x++) {
        vs32 sums[4];
        start_sums(sums, packed);
        add_window(sums, values + x * step, &window, is_3x3);
        if (stores_sums) {
            store_sums(dst + x * stride, sums, channels);
            continue;
        }
        vu8 bytes = is_3x3 || multipliers->are_quick
                        ? requantize(sums, multipliers, range)
                        : u8_requantize(sums, 4, multipliers, range, false);
        u8_store_some(dst + x * stride, bytes, channels);
    }
}

SIMD_INLINE void sum_block(const pass *work, bool is_3x3, bool has_zero_point)
{
    if (!is_3x3)
        convolve_block(work, false, has_zero_point, true);
    else if (has_zero_point)
        convolve_block(work, true, true, true);
    else
        convolve_block(work, true, false, true);
}

SIMD_INLINE void convolve_part(const ac_depthwise_int8 *layer, const ac_depthwise_int8_part *part,
                               bool stores_sums)
{
    const ac_window *window = &layer->product.window;
    size_t channels = (size_t)layer->product.groups;
    bool is_3x3 =
        window->size[0] == 3 && window->size[1] == 3 && (MASKS_TAILS || channels >= U8_LANES);
    bool slides = GROUPS_OF_THREE == 1 && window->dilation[1] == 1;
    bool has_zero_point = KEEPS_ZERO_POINT && layer->weights.zero_point;
    pass work = {layer,
                 part,
                 part->packed,
                 0,
                 channels < U8_LANES ? channels : U8_LANES,
                 u8_splat((uint8_t)layer->src.zero_point) ^ layer->src.flip};
#if defined(AC_SIMD_NEON) && defined(__aarch64__)
    if (!stores_sums && convolve_in_pairs(&work))
        return;
#endif
    for (size_t index = 0; index * U8_LANES < channels; index++) {
        work.first = first_channel(index, channels);
        if (stores_sums)
            sum_block(&work, is_3x3, has_zero_point);
        else if (!is_3x3 || !work.packed->multipliers.are_quick)
            convolve_block(&work, false, has_zero_point, false);
        else if (has_zero_point)
            convolve_block(&work, true, true, false);
        else if (slides && window->stride[1] == 1)
            slide_in_registers(&work, 1);
        else if (slides && window->stride[1] == 2)
            slide_in_registers(&work, 2);
        else
            convolve_block(&work, true, false, false);
        work.packed = ac_advance(work.packed, (ptrdiff_t)layer->block_bytes);
    }
}

/* Two functions, so that neither's loops cost the other's a register. */
__attribute__((noinline)) static void sum_part(const ac_depthwise_int8 *layer,
                                               const ac_depthwise_int8_part *part)
{
    convolve_part(layer, part, true);
}

__attribute__((noinline)) static void requantize_part(const ac_depthwise_int8 *layer,
                                                      const ac_depthwise_int8_part *part)
{
    convolve_part(layer, part, false);
}

static void convolve(const ac_depthwise_int8 *layer, const ac_depthwise_int8_part *part)
{
    (layer->product.output.scale == 0 ? sum_part : requantize_part)(layer, part);
}

const ac_depthwise_int8_kernel AC_SIMD(ac_depthwise_int8) = {
    .convolve = convolve,
    .pack = pack,
    .channels = U8_LANES,
    .group_lines = LINES,
    .header_bytes = sizeof(block),
    .tap_bytes = sizeof(tap),
    .is_unsigned = TAKES_UNSIGNED,
};
