/* The kernel's half of index_check.h. */

/* ac_cl_bad_index */
typedef struct {
    uint4 function; /* the characters of its name */
    long index;
    int size, axis;
    int is_taken;
} bad_index;

#define INDEX_CHECK BUFFER(record), uint4 function
#define REPORT_INDEX(index, axis, size)                                                            \
    report_index((global bad_index *)(record_buffer + record_offset), function, index, axis, size)

INLINE void report_index(global bad_index *record, uint4 function, long index, int axis, int size)
{
    if (atomic_xchg(&record->is_taken, 1))
        return;
    record->function = function;
    record->index = index;
    record->size = size;
    record->axis = axis;
}
