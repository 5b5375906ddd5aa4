/* An OpenCL driver that forwards to the system's, fails on request and counts what is alive. */
#pragma once

#include <stdbool.h>

/* The library exports one of these, called `stand_in`. */
typedef struct stand_in_controls {
    int calls;          /* so far, without those that release */
    int failing;        /* the number of the one to refuse, from 1 */
    const char *failed; /* its name */
    int waits;          /* so far, of the calls that block until the queue is done */
    int live;           /* references to objects, and maps */
    bool rounds_upward; /* leaves that mode behind when it starts, compiles or launches */

    const char *extensions, *version;      /* the device's, where they are not NULL */
    long context_priority, queue_priority; /* the last hints given, as Qualcomm and Khronos do */
    const char *queue_maker;               /* the call that made the last queue */
} stand_in_controls;
