/* Mutations that keep an input's syntax, and try the values at which arithmetic breaks. Changing
 * bytes blindly seldom gets past the parser. Each returns the new size. */
#pragma once

#include "harness/random.h"

#include <stddef.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

typedef size_t fuzz_mutator(uint8_t *data, size_t size, size_t capacity, random_state *random);

fuzz_mutator mutate_words, mutate_protobuf, mutate_text;

int64_t awkward_integer(random_state *random);
float awkward_real(random_state *random);
