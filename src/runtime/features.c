#include "runtime/features.h"

#include "base/common.h"
#include "base/text.h"

#include <string.h>
#include <strings.h>

/* By bit. Each comes after those that its kernels also use. */
static const struct {
    char name[8];
    unsigned builds_on;
} known[] = {
    {"neon", 0},          {"avx2", 0},       {"avx512", AC_AVX2}, {"dotprod", AC_NEON},
    {"i8mm", AC_DOTPROD}, {"fp16", AC_NEON}, {"vnni", AC_AVX512}, {"sme2", AC_DOTPROD | AC_FP16}};

const char *ac_feature_name(int bit)
{
    return bit < AC_COUNT(known) ? known[bit].name : NULL;
}

void ac_append_extensions(ac_text *text, unsigned features)
{
    for (int bit = 0; bit < AC_COUNT(known); bit++)
        if ((features & AC_EXTENSIONS) >> bit & 1)
            ac_text_append(text, "+%s", known[bit].name);
}

ac_status ac_features_remove(const char *names, unsigned *features)
{
    for (size_t length; *(names += strspn(names, ", ")); names += length) {
        length = strcspn(names, ", ");
        int bit = 0;
        while (bit < AC_COUNT(known) && (strlen(known[bit].name) != length ||
                                         strncasecmp(names, known[bit].name, length) != 0))
            bit++;
        if (bit == AC_COUNT(known))
            return AC_INVALID("'%.*s' is not neon, dotprod, i8mm, fp16, sme2, avx2, avx512 or vnni",
                              (int)length, names);
        *features &= ~(1u << bit);
    }
    for (int bit = 0; bit < AC_COUNT(known); bit++)
        if (known[bit].builds_on & ~*features)
            *features &= ~(1u << bit);
    return AC_OK;
}
