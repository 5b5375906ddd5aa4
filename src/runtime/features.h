/* Instruction sets and their extensions, as bits. The CPU back end finds out which there are. */
#pragma once

#include <arm_compute/core/status.h>

enum ac_feature {
    AC_NEON = 1 << 0,
    AC_AVX2 = 1 << 1,
    AC_AVX512 = 1 << 2,
    AC_DOTPROD = 1 << 3,
    AC_I8MM = 1 << 4,
    AC_FP16 = 1 << 5,
    AC_VNNI = 1 << 6,
    AC_SME2 = 1 << 7, /* with vectors of 512 bits */
    AC_EXTENSIONS = AC_DOTPROD | AC_I8MM | AC_FP16 | AC_VNNI | AC_SME2,
};

/* NULL after the last. */
const char *ac_feature_name(int bit);

/* Appends "+dotprod" and so on, for each extension among the features. */
struct ac_text;
void ac_append_extensions(struct ac_text *text, unsigned features);

/* Takes the features in a list such as "i8mm,fp16" out of a set, with all that build on them. */
ac_status ac_features_remove(const char *names, unsigned *features);
