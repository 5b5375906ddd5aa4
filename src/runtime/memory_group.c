#include "runtime/memory_group.h"

#include "runtime/function.h"
#include "runtime/planner.h"

struct ac_memory_group {
    ac_context *context;
    ac_vector functions; /* of ac_function * */
    ac_vector blocks;    /* of ac_block, each owned by an ac_storage */
    ac_storage *arena;
};

enum { UNUSED = -1 };

ac_status ac_memory_group_create(ac_context *context, ac_memory_group **group)
{
    AC_REQUIRE(context);
    AC_REQUIRE(group);
    ac_memory_group *created = ac_context_new(context, sizeof *created);
    if (!created)
        return AC_ERROR_OUT_OF_MEMORY;
    created->context = ac_context_retain(context);
    *group = created;
    return AC_OK;
}

void ac_memory_group_destroy(ac_memory_group *group)
{
    if (!group)
        return;
    for (int i = 0; i < group->functions.count; i++)
        ac_function_destroy(ac_pointer_at(&group->functions, i));
    for (int i = 0; i < group->blocks.count; i++)
        ac_storage_release(((ac_block *)group->blocks.items)[i].owner);
    ac_storage_release(group->arena);
    ac_context_delete(group->context, group->functions.items);
    ac_context_delete(group->context, group->blocks.items);
    ac_context_delete_holder(group->context, group);
}

static ac_status check_open(const ac_memory_group *group, const ac_context *context)
{
    if (group->arena)
        return AC_INVALID("the memory group is already allocated");
    if (context != group->context)
        return AC_INVALID("the memory group belongs to another context");
    return AC_OK;
}

static ac_block *find_block(const ac_memory_group *group, const ac_storage *storage)
{
    ac_block *blocks = group->blocks.items;
    for (int i = group->blocks.count - 1; i >= 0; i--)
        if (blocks[i].owner == storage)
            return &blocks[i];
    return NULL;
}

static ac_status add_block(ac_memory_group *group, ac_storage *storage)
{
    if (find_block(group, storage))
        return AC_OK;
    ac_block *block =
        ac_vector_append(&group->context->options.allocator, &group->blocks, sizeof *block);
    if (!block)
        return AC_ERROR_OUT_OF_MEMORY;
    *block = (ac_block){.owner = ac_storage_retain(storage), .bytes = storage->bytes};
    return AC_OK;
}

ac_status ac_memory_group_add_function(ac_memory_group *group, ac_function *function)
{
    AC_REQUIRE(group);
    AC_REQUIRE(function);
    AC_TRY(check_open(group, function->context));
    if (function->is_prepared)
        return AC_INVALID("%s is already prepared, with memory of its own", function->op->name);
    AC_TRY(ac_context_push(group->context, &group->functions, function));
    bool shares_scratch = function->scratch && function->scratch->context == group->context;
    if (shares_scratch && add_block(group, function->scratch) != AC_OK) {
        group->functions.count--;
        return AC_ERROR_OUT_OF_MEMORY;
    }
    ac_function_retain(function);
    return AC_OK;
}

ac_status ac_memory_group_add_tensor(ac_memory_group *group, ac_tensor *tensor)
{
    AC_REQUIRE(group);
    AC_TRY(ac_tensor_check(tensor, __func__));
    AC_TRY(check_open(group, tensor->storage->context));
    const ac_storage *storage = tensor->storage;
    if (storage->memory.buffer || storage->memory.wrapped || storage->constant)
        return AC_INVALID("%s is constant or already has memory", ac_describe(&tensor->info).text);
    return add_block(group, tensor->storage);
}

static ac_status note_use(const ac_memory_group *group, const ac_storage *storage, int step,
                          bool writes)
{
    ac_block *block = find_block(group, storage);
    if (!block)
        return AC_OK;
    if (block->first_use == UNUSED && !writes)
        return AC_INVALID("function %d of the memory group reads a tensor of the group that no "
                          "earlier one writes",
                          step);
    if (block->first_use == UNUSED)
        block->first_use = step;
    block->last_use = step;
    return AC_OK;
}

static ac_status find_lifetimes(ac_memory_group *group)
{
    ac_block *blocks = group->blocks.items;
    for (int i = 0; i < group->blocks.count; i++)
        blocks[i].first_use = UNUSED;
    for (int step = 0; step < group->functions.count; step++) {
        const ac_function *function = ac_pointer_at(&group->functions, step);
        AC_TRY(note_use(group, function->scratch, step, true));
        for (int i = 0; i < function->binding_count; i++)
            AC_TRY(note_use(group, function->bindings[i].tensor->storage, step,
                            function->bindings[i].is_output));
    }
    for (int i = 0; i < group->blocks.count; i++) {
        if (blocks[i].first_use == UNUSED)
            return AC_INVALID("no function of the memory group uses one of its tensors");
        if (((ac_storage *)blocks[i].owner)->memory.buffer)
            return AC_INVALID("a member of the memory group got memory after it was added");
    }
    return AC_OK;
}

ac_status ac_memory_group_plan(ac_memory_group *group, size_t *bytes)
{
    if (!group->arena)
        AC_TRY(find_lifetimes(group));
    *bytes = group->arena ? group->arena->bytes
                          : ac_plan_blocks(group->blocks.items, group->blocks.count);
    return AC_OK;
}

ac_status ac_memory_group_allocate(ac_memory_group *group)
{
    AC_REQUIRE(group);
    AC_TRY(check_open(group, group->context));
    size_t bytes;
    AC_TRY(ac_memory_group_plan(group, &bytes));
    ac_block *blocks = group->blocks.items;
    ac_storage *arena = ac_storage_create(group->context, bytes);
    ac_status status = arena ? ac_storage_allocate(arena, false) : AC_ERROR_OUT_OF_MEMORY;
    if (status != AC_OK) {
        ac_storage_release(arena);
        return status;
    }
    for (int i = 0; i < group->blocks.count; i++)
        ac_storage_place(blocks[i].owner, arena, blocks[i].offset);
    group->arena = arena;
    return AC_OK;
}

size_t ac_memory_group_size(const ac_memory_group *group)
{
    return group && group->arena ? group->arena->bytes : 0;
}
