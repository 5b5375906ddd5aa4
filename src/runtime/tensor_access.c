/* The memory and the values of a tensor. */
#include "core/loop.h"
#include "core/quantization.h"
#include "runtime/origin.h"
#include "runtime/tensor.h"

#include <string.h>

ac_status ac_tensor_open(ac_tensor *tensor, ac_access access, const char *caller)
{
    AC_TRY(ac_tensor_check(tensor, caller));
    if (tensor->membership && tensor->membership->has_no_values)
        return AC_INVALID("%s: a tensor inside a graph has no values; make it an output", caller);
    if (tensor->membership && access != AC_ACCESS_READ)
        tensor->membership->awaits_values = false;
    return AC_OK;
}

ac_status ac_tensor_allocate(ac_tensor *tensor)
{
    AC_TRY(ac_tensor_open(tensor, AC_ACCESS_READ, __func__));
    return ac_storage_allocate(tensor->storage, true);
}

ac_status ac_tensor_mark_constant(ac_tensor *tensor)
{
    AC_TRY(ac_tensor_open(tensor, AC_ACCESS_READ, __func__));
    if (tensor->is_view && !tensor->storage->constant)
        return AC_INVALID("a view cannot be constant on its own; mark its parent");
    for (int i = 0; i < ac_tensor_part_count(tensor); i++)
        ac_tensor_part(tensor, i)->storage->constant = true;
    return AC_OK;
}

static ac_status check_swappable(ac_tensor *first, ac_tensor *second)
{
    if (first->storage->context != second->storage->context)
        return AC_INVALID("tensors of different contexts cannot be swapped");
    if (first->is_view || second->is_view)
        return AC_INVALID("a view cannot be swapped");
    bool equal = first->info.format == second->info.format &&
                 ac_same_elements(&first->info, &second->info) &&
                 ac_same_quantization(&first->info, &second->info);
    for (int i = 0; equal && i < ac_tensor_part_count(first); i++) {
        const ac_tensor *a = ac_tensor_part(first, i), *b = ac_tensor_part(second, i);
        equal = ac_same_strides(&a->info, &b->info) && a->offset == b->offset &&
                a->storage->bytes == b->storage->bytes &&
                ac_storage_on_host(a->storage) == ac_storage_on_host(b->storage);
        if (a->storage->constant || b->storage->constant || a->storage->maps || b->storage->maps ||
            a->storage->memory.arena || b->storage->memory.arena)
            return AC_INVALID("a constant, mapped or grouped tensor cannot be swapped");
    }
    if (!equal)
        return AC_INVALID("%s and %s cannot be swapped: they differ in info or in kind of memory",
                          ac_describe(&first->info).text, ac_describe(&second->info).text);
    return AC_OK;
}

ac_status ac_tensor_swap(ac_tensor *first, ac_tensor *second)
{
    AC_TRY(ac_tensor_open(first, AC_ACCESS_WRITE, __func__));
    AC_TRY(ac_tensor_open(second, AC_ACCESS_WRITE, __func__));
    AC_TRY(check_swappable(first, second));
    AC_TRY(ac_tensor_allocate(first));
    AC_TRY(ac_tensor_allocate(second));
    for (int i = 0; i < ac_tensor_part_count(first); i++) {
        ac_storage *a = ac_tensor_part(first, i)->storage, *b = ac_tensor_part(second, i)->storage;
        if (i > 0 && a == first->storage)
            break;
        struct ac_storage_memory memory = a->memory;
        a->memory = b->memory;
        b->memory = memory;
    }
    return AC_OK;
}

static ac_status check_access(const ac_tensor *tensor, ac_access access)
{
    if (access != AC_ACCESS_READ && tensor->storage->frozen)
        return AC_INVALID("%s is constant and in use, so it cannot be written",
                          ac_describe(&tensor->info).text);
    return AC_OK;
}

ac_status ac_tensor_map(ac_tensor *tensor, ac_access access, void **first_element)
{
    AC_TRY(ac_tensor_open(tensor, access, __func__));
    AC_REQUIRE(first_element);
    if (tensor->planes[0])
        return AC_INVALID("%s is planar; map each of its planes", ac_describe(&tensor->info).text);
    AC_TRY(check_access(tensor, access));
    if (tensor->storage->origin) /* what one plan reads, the next will too */
        tensor->storage->origin->is_pinned = true;
    void *start;
    AC_TRY(ac_storage_map(tensor->storage, access != AC_ACCESS_READ, &start));
    *first_element = ac_advance(start, tensor->offset);
    return AC_OK;
}

ac_status ac_tensor_unmap(ac_tensor *tensor)
{
    AC_TRY(ac_tensor_check(tensor, __func__));
    return ac_storage_unmap(tensor->storage);
}

static ac_status transfer_part(ac_tensor *part, ac_access access, void *values)
{
    ac_storage *storage = part->storage;
    ac_operand dense = ac_operand_at(ac_info_like(&part->info), (ac_address){.data = values}, 0);
    /* Threads may read one constant at the same time, and so must share one map of it. */
    if (!ac_storage_on_host(storage) && !storage->constant && !storage->mapped) {
        AC_TRY(check_access(part, access));
        AC_TRY(ac_storage_allocate(storage, true));
        ac_operand device = {.info = part->info, .at = ac_storage_address(storage, part->offset)};
        return ac_transfer(storage->context, &dense, &device, access != AC_ACCESS_READ);
    }
    void *elements;
    AC_TRY(ac_tensor_map(part, access, &elements));
    if (ac_same_strides(&dense.info, &part->info))
        memmove(access == AC_ACCESS_READ ? values : elements,
                access == AC_ACCESS_READ ? elements : values, ac_info_span(&dense.info));
    else if (access == AC_ACCESS_READ)
        ac_copy_elements(&dense.info, values, &part->info, elements);
    else
        ac_copy_elements(&part->info, elements, &dense.info, values);
    return ac_tensor_unmap(part);
}

static ac_status transfer(ac_tensor *tensor, ac_access access, char *values, size_t bytes)
{
    size_t needed = ac_tensor_info_dense_size(&tensor->info);
    if (bytes != needed)
        return AC_INVALID("%s has %zu bytes, not %zu", ac_describe(&tensor->info).text, needed,
                          bytes);
    if (!values && bytes)
        return AC_INVALID("the values of %s are NULL", ac_describe(&tensor->info).text);

    for (int i = 0; bytes && i < ac_tensor_part_count(tensor); i++) {
        ac_tensor *part = ac_tensor_part(tensor, i);
        AC_TRY(transfer_part(part, access, values));
        values += ac_tensor_info_dense_size(&part->info);
    }
    return AC_OK;
}

ac_status ac_tensor_read(ac_tensor *tensor, void *values, size_t bytes)
{
    AC_TRY(ac_tensor_open(tensor, AC_ACCESS_READ, __func__));
    if (tensor->membership && tensor->membership->awaits_values)
        return AC_INVALID("%s has no values yet; run its graph first",
                          ac_describe(&tensor->info).text);
    return transfer(tensor, AC_ACCESS_READ, values, bytes);
}

ac_status ac_tensor_write(ac_tensor *tensor, const void *values, size_t bytes)
{
    AC_TRY(ac_tensor_open(tensor, AC_ACCESS_WRITE, __func__));
    return transfer(tensor, AC_ACCESS_WRITE, (char *)values, bytes);
}
