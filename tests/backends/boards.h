/* Phones and boards as trees of /proc and /sys, for ac_topology_read(). */
#pragma once

#include "backends/cpu/topology.h"

/* Neighbouring cores that are alike. A figure of 0 has no file. */
typedef struct test_cluster {
    int count;
    uint32_t midr;
    int kilohertz, capacity;
    int offline; /* so many of its last cores */
    int l1_kib, l2_kib, l2_sharers, threads_a_core;
} test_cluster;

/* Where the kernel tells of MIDRs. */
typedef enum test_layout {
    IN_SYSFS,       /* and in /proc/cpuinfo */
    IN_CPUINFO,     /* after each "processor" line */
    ONCE_AT_END,    /* after all those lines: the MIDR of the core that reads the file */
    WITHOUT_NUMBER, /* a kernel for one core has no such line */
} test_layout;

typedef struct test_board {
    const char *name;
    test_layout layout;
    test_cluster clusters[3];
    bool is_android;
    int reading_cluster; /* for ONCE_AT_END */
} test_board;

/* Returns the root of a new tree, which lasts until the test ends. */
const char *test_make_board(const test_board *board);

/* Makes the folders of `path` too. */
void test_write_under(const char *root, const char *path, const char *text);
