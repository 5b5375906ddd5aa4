#include <arm_compute/utils/wav.h>

#include "io.h"
#include "resample.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { INTEGERS = 1, FLOATS = 3, A_LAW = 6, MU_LAW = 7, EXTENSIBLE = 0xfffe };
enum { LOWEST_RATE = 1000, DEFAULT_RATE = 16000, HIGHEST_RATE = 768000 };

/* Programs that write to a pipe put 0 for a size, or else this or more. */
#define LEAST_PLACEHOLDER UINT32_C(0x7fff0000)

/* Some programs save floats at the scale of 32-bit integers; nothing real is louder. */
#define LOUDEST 0x1p32

typedef struct recording {
    ac_bytes format, data; /* the chunks */
    int encoding, channels, sample_bytes;
    int64_t rate, frames;
} recording;

static uint64_t little_endian(const uint8_t *at, int bytes)
{
    uint64_t value = 0;
    for (int i = 0; i < bytes; i++)
        value |= (uint64_t)at[i] << 8 * i;
    return value;
}

static bool is_tag(const uint8_t *at, const char *tag)
{
    return memcmp(at, tag, 4) == 0;
}

static ac_status find_chunks(const ac_input *input, recording *wav)
{
    const uint8_t *file = input->data;
    if (input->size < 12 || !is_tag(file + 8, "WAVE"))
        return ac_input_refuse(input, "a WAV file");
    if (!is_tag(file, "RIFF") && !is_tag(file, "RF64") && !is_tag(file, "BW64"))
        return ac_fail(AC_ERROR_UNSUPPORTED, "the file is not little-endian WAV; save it as that");
    bool is_finished = little_endian(file + 4, 4) + 8 == input->size;
    uint64_t long_size = 0; /* RF64's size of the data */
    for (uint64_t at = 12; at + 8 <= input->size && !(wav->format.data && wav->data.data);) {
        const uint8_t *tag = file + at, *body = tag + 8;
        uint64_t size = little_endian(tag + 4, 4), left = input->size - at - 8;
        if (is_tag(tag, "data") && size == UINT32_MAX && long_size)
            size = long_size;
        else if (is_tag(tag, "data") && !is_finished &&
                 (size == 0 || (size > left && size >= LEAST_PLACEHOLDER)))
            size = left;
        if (size > left)
            return ac_fail(AC_ERROR_INVALID, "the file is cut short: a chunk lacks %llu bytes",
                           (unsigned long long)(size - left));
        if (is_tag(tag, "ds64") && size >= 16)
            long_size = little_endian(body + 8, 8);
        else if (is_tag(tag, "fmt "))
            wav->format = (ac_bytes){body, (size_t)size};
        else if (is_tag(tag, "data"))
            wav->data = (ac_bytes){body, (size_t)size};
        at += 8 + size + size % 2;
    }
    if (wav->format.size < 16 || !wav->data.data)
        return ac_fail(AC_ERROR_INVALID, "the file is damaged: it has no whole '%s' chunk",
                       wav->format.size < 16 ? "fmt" : "data");
    return AC_OK;
}

static ac_status check_rate(int64_t rate)
{
    if (rate >= LOWEST_RATE && rate <= HIGHEST_RATE)
        return AC_OK;
    return ac_fail(AC_ERROR_UNSUPPORTED, "the sample rate is %lld, and not from %d to %d",
                   (long long)rate, LOWEST_RATE, HIGHEST_RATE);
}

static ac_status read_format(recording *wav)
{
    const uint8_t *format = wav->format.data;
    wav->encoding = (int)little_endian(format, 2);
    wav->channels = (int)little_endian(format + 2, 2);
    wav->rate = (int64_t)little_endian(format + 4, 4);
    int frame_bytes = (int)little_endian(format + 12, 2), bits = (int)little_endian(format + 14, 2);
    if (wav->encoding == EXTENSIBLE && wav->format.size >= 40)
        wav->encoding = (int)little_endian(format + 24, 2); /* the start of its GUID */
    wav->sample_bytes = (bits + 7) / 8;                     /* fewer bits lie at the top of these */

    bool is_known = wav->encoding == INTEGERS ? bits >= 1 && bits <= 32
                    : wav->encoding == FLOATS
                        ? bits == 32 || bits == 64
                        : (wav->encoding == A_LAW || wav->encoding == MU_LAW) && bits == 8;
    if (!is_known)
        return ac_fail(AC_ERROR_UNSUPPORTED,
                       "the samples have encoding 0x%x and %d bits; save them as 16-bit PCM",
                       (unsigned)wav->encoding, bits);
    if (wav->channels == 0 || frame_bytes != wav->channels * wav->sample_bytes)
        return ac_fail(AC_ERROR_INVALID,
                       "the file is damaged: %d channels of %d bits do not make frames of %d bytes",
                       wav->channels, bits, frame_bytes);
    wav->frames = (int64_t)(wav->data.size / (size_t)frame_bytes);
    return wav->frames ? check_rate(wav->rate)
                       : ac_fail(AC_ERROR_INVALID, "the file has no samples");
}

/* G.711's bytes are small floats: a sign, three bits of exponent and four of mantissa. */
static double expand(int encoding, uint8_t byte)
{
    int code = byte ^ (encoding == A_LAW ? 0x55 : 0x7f), exponent = code >> 4 & 7;
    int mantissa = 2 * (code & 15) + 1;
    int size = encoding == MU_LAW ? ((mantissa + 32) << (exponent + 2)) - 132
               : exponent         ? (mantissa + 32) << (exponent + 2)
                                  : mantissa << 3;
    return (code & 0x80 ? size : -size) / 32768.0;
}

static double sample_at(const recording *wav, const uint8_t *at)
{
    if (wav->encoding == A_LAW || wav->encoding == MU_LAW)
        return expand(wav->encoding, *at);
    uint64_t bits = little_endian(at, wav->sample_bytes);
    if (wav->encoding == FLOATS)
        return ac_scalar_load(wav->sample_bytes == 4 ? AC_TYPE_F32 : AC_TYPE_F64, &bits);
    /* Bytes are unsigned, and flipping its sign bit makes a wider sample so too. */
    uint64_t middle = UINT64_C(1) << (8 * wav->sample_bytes - 1);
    return (double)(wav->sample_bytes == 1 ? bits : bits ^ middle) / (double)middle - 1;
}

static ac_status mix_channels(const recording *wav, float *mono)
{
    const uint8_t *at = wav->data.data;
    for (int64_t frame = 0; frame < wav->frames; frame++) {
        double sum = 0;
        for (int channel = 0; channel < wav->channels; channel++, at += wav->sample_bytes)
            sum += sample_at(wav, at);
        if (!(fabs(sum / wav->channels) <= LOUDEST))
            return ac_fail(AC_ERROR_INVALID, "the file is damaged: sample %lld is %g",
                           (long long)frame, sum / wav->channels);
        mono[frame] = (float)(sum / wav->channels);
    }
    return AC_OK;
}

static ac_status decode(const recording *wav, const ac_sound *result)
{
    if (wav->rate == result->rate)
        return mix_channels(wav, result->samples);
    ac_sound own = {calloc((size_t)wav->frames, sizeof(float)), wav->frames, wav->rate};
    if (!own.samples)
        return ac_fail(AC_ERROR_OUT_OF_MEMORY, "not enough memory for %lld samples",
                       (long long)own.count);
    ac_status status = mix_channels(wav, own.samples);
    if (status == AC_OK)
        ac_resample(&own, result);
    free(own.samples);
    return status;
}

/* The caller destroys the tensor, even after a failure. */
static ac_status load(ac_context *context, const ac_input *input, int64_t rate, ac_tensor **tensor)
{
    recording wav = {0};
    AC_TRY(check_rate(rate));
    AC_TRY(find_chunks(input, &wav));
    AC_TRY(read_format(&wav));
    int64_t count = (wav.frames * rate + wav.rate - 1) / wav.rate;
    ac_tensor_info info = ac_array_info(AC_TYPE_F32, AC_LIST(count));
    void *values;
    AC_TRY(ac_tensor_create(context, &info, tensor));
    AC_TRY(ac_tensor_map(*tensor, AC_ACCESS_WRITE, &values));
    ac_status status = decode(&wav, &(ac_sound){values, count, rate});
    ac_status unmapped = ac_tensor_unmap(*tensor);
    return status != AC_OK ? status : unmapped;
}

ac_status ac_wav_load(ac_context *context, const char *path, const ac_wav_params *params,
                      ac_tensor **samples)
{
    if (!context || !samples)
        return ac_fail(AC_ERROR_INVALID, "ac_wav_load: context or samples is NULL");
    const ac_bytes *memory = params ? &params->memory : NULL;
    ac_input input;
    AC_TRY(ac_name_file(path, ac_input_open(path, memory, AC_MAX_FILE_BYTES, &input)));
    ac_tensor *created = NULL;
    int rate = params && params->sample_rate ? params->sample_rate : DEFAULT_RATE;
    ac_status status = load(context, &input, rate, &created);
    ac_input_close(&input);
    if (status == AC_OK)
        *samples = created;
    else
        ac_tensor_destroy(created);
    return ac_name_file(path, status);
}
