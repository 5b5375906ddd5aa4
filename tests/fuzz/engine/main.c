/* libFuzzer's entry points. AC_FUZZ_TARGET names the target; without that, the program lists them.
 * With AC_FUZZ_SEEDS, it writes the selftest's cases to that folder and ends. */
#include "base/hash.h"
#include "fuzz/engine/mutators.h"
#include "fuzz/fuzz.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

static const fuzz_target *target;

static void write_seed(ac_span input, void *folder)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%016" PRIx64, (const char *)folder,
             ac_hash(AC_HASH_START, input.data, input.size));
    FILE *file = fopen(path, "wb");
    FUZZ_EXPECT(file && fwrite(input.data, input.size, 1, file) == 1 && fclose(file) == 0);
}

int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    (void)count, (void)arguments;
    char *name = getenv("AC_FUZZ_TARGET"), *folder = getenv("AC_FUZZ_SEEDS");
    if (folder) {
        fuzz_registry_seeds(write_seed, folder);
        exit(EXIT_SUCCESS);
    }
    for (target = fuzz_targets; target->name; target++)
        if (name && strcmp(target->name, name) == 0)
            return 0;
    for (target = fuzz_targets; target->name; target++)
        puts(target->name);
    exit(name ? EXIT_FAILURE : EXIT_SUCCESS);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Few refused inputs may join the corpus, or the search would dwell on error messages. */
    bool is_accepted = fuzz_run(target, AC_ISA_PORTABLE, (ac_span){data, size});
    return is_accepted || ac_hash(AC_HASH_START, data, size) >> 60 == 0 ? 0 : -1;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    static fuzz_mutator *const mutators[] = {
        [FUZZ_WORDS] = mutate_words, [FUZZ_PROTOBUF] = mutate_protobuf, [FUZZ_TEXT] = mutate_text};
    random_state random = seed;
    return random_int(&random, 0, 4) ? mutators[target->syntax](data, size, capacity, &random)
                                     : LLVMFuzzerMutate(data, size, capacity);
}
