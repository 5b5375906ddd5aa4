/* Tab-separated files whose first line names the columns. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { TABLE_MAX_COLUMNS = 32 };

typedef struct table {
    const char *path;
    char *rest;
    int line;
    char *names[TABLE_MAX_COLUMNS], *cells[TABLE_MAX_COLUMNS];
} table;

/* Opens a file in tests/data. */
table table_open(const char *name);

/* Moves to the next row, and notes it for failures. */
bool table_next(table *rows);

const char *table_text(const table *rows, const char *column);
int64_t table_integer(const table *rows, const char *column);
