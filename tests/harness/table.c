#include "harness/table.h"

#include "harness/test.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool split_line(table *rows, char **cells)
{
    char *line = strsep(&rows->rest, "\n");
    if (!line || !*line)
        return false;
    rows->line++;
    for (int i = 0; i < TABLE_MAX_COLUMNS; i++)
        cells[i] = strsep(&line, "\t");
    return true;
}

table table_open(const char *name)
{
    table rows = {.path = test_data_path(name)};
    FILE *file = fopen(rows.path, "r");
    if (!file)
        FAIL("cannot open %s; run the tests from the project's root", rows.path);
    size_t capacity = 0;
    ssize_t length = getdelim(&rows.rest, &capacity, '\0', file);
    fclose(file);
    test_defer(free, rows.rest);
    CHECK(length > 0 && split_line(&rows, rows.names));
    return rows;
}

bool table_next(table *rows)
{
    test_note("%s:%d", rows->path, rows->line + 1);
    return split_line(rows, rows->cells);
}

const char *table_text(const table *rows, const char *column)
{
    for (int i = 0; i < TABLE_MAX_COLUMNS && rows->names[i]; i++)
        if (strcmp(rows->names[i], column) == 0 && rows->cells[i])
            return rows->cells[i];
    FAIL("no column %s", column);
}

int64_t table_integer(const table *rows, const char *column)
{
    return strtoll(table_text(rows, column), NULL, 10);
}
