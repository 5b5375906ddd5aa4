/* Loads an array as it is, and then as some other type. */
#include "base/hash.h"
#include "fuzz/fuzz.h"

static bool load(ac_context *context, ac_span input, ac_data_type type)
{
    ac_npy_params params = {type, {input.data, input.size}};
    ac_npy_header header;
    ac_tensor *array;
    if (ac_npy_load(context, NULL, &params, &array) != AC_OK)
        return false;
    const ac_tensor_info *info = ac_tensor_get_info(array);
    FUZZ_EXPECT(ac_npy_read_header(NULL, &params, &header) == AC_OK);
    FUZZ_EXPECT(info->rank == header.shape.count);
    FUZZ_EXPECT(ac_tensor_info_elements(info) * ac_data_type_size(header.type) < input.size);
    ac_tensor_destroy(array);
    return true;
}

bool fuzz_npy(ac_context *context, ac_span input)
{
    load(context, input, 1 + ac_hash(AC_HASH_START, input.data, input.size) % AC_TYPE_BOOL);
    return load(context, input, AC_TYPE_UNKNOWN);
}
