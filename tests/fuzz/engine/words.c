/* For files of aligned numbers, such as FlatBuffers. */
#include "fuzz/engine/mutators.h"

#include <float.h>
#include <math.h>
#include <string.h>

int64_t awkward_integer(random_state *random)
{
    static const int powers[] = {4,  6,  7,  8,  15, 16, 20, 24, 29,
                                 30, 30, 31, 31, 32, 40, 62, 63, 63};
    if (random_int(random, 0, 2))
        return random_int(random, 0, 1) ? random_int(random, -1, 2) : random_int(random, -4, 20);
    int power = powers[random_bits(random) % (sizeof powers / sizeof *powers)];
    uint64_t value = ((uint64_t)1 << power) + (uint64_t)random_int(random, -1, 1);
    return (int64_t)(random_int(random, 0, 3) ? value : -value);
}

float awkward_real(random_state *random)
{
    static const float reals[] = {0,     0.5f,  1,       1e-3f,   1e-9f,    1e-30f, 1e-45f,
                                  1e10f, 1e20f, FLT_MIN, FLT_MAX, INFINITY, NAN,    1.0001f};
    float value = reals[random_bits(random) % (sizeof reals / sizeof *reals)];
    return random_int(random, 0, 3) ? value : -value;
}

static int32_t word_at(const uint8_t *data, size_t index)
{
    int32_t word;
    memcpy(&word, data + 4 * index, sizeof word);
    return word;
}

size_t mutate_words(uint8_t *data, size_t size, size_t capacity, random_state *random)
{
    size_t words = size / 4;
    if (words < 2)
        return LLVMFuzzerMutate(data, size, capacity);
    size_t index = random_bits(random) % words;
    for (int tries = 0; tries < 2 && word_at(data, index) % 4 == 0; tries++) /* likely an offset */
        index = random_bits(random) % words;
    int32_t old = word_at(data, index);
    int64_t integer = awkward_integer(random);
    float real = awkward_real(random);
    switch (random_int(random, 0, 5)) {
    case 0: memcpy(data + 4 * index, &real, sizeof real); break;
    case 1: memcpy(data + random_bits(random) % (words / 2) * 8, &integer, sizeof integer); break;
    case 2: data[random_bits(random) % size] = (uint8_t)integer; break;
    case 3: /* a size that several tensors share */
        for (size_t i = 0; i < words; i++)
            if (word_at(data, i) == old)
                memcpy(data + 4 * i, &integer, sizeof old);
        break;
    default: memcpy(data + 4 * index, &integer, sizeof old);
    }
    return size;
}
