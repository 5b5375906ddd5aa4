#include "cli.h"

#include <errno.h>
#include <string.h>

#define ADDRESS_OF(name) &cli_##name,
static const cli_command *const commands[] = {CLI_COMMANDS(ADDRESS_OF) NULL};

static void print_help(FILE *stream)
{
    fputs("usage: arm-compute COMMAND [ARGUMENT...] [OPTION...]\n\ncommands:\n", stream);
    for (const cli_command *const *each = commands; *each; each++)
        fprintf(stream, "  %-10s%s\n", (*each)->name, (*each)->summary);
    fputs("\noptions of every command:\n", stream);
    bool json;
    ac_options_print_help((const ac_option[]){CLI_JSON_OPTION(&json), {0}}, stream);
    fputs(
        "\n`arm-compute COMMAND --help` says more, and `arm-compute --version` gives the version.\n"
        "The exit status is 1 for a failure, and 2 for wrong usage.\n",
        stream);
}

static cli_exit dispatch(int argc, char **argv)
{
    /* Options may come before the command, too. */
    for (int word = 1; word < argc && (word == 1 || argv[1][0] == '-'); word++) {
        for (const cli_command *const *each = commands; *each; each++) {
            char *name = argv[word];
            if (strcmp(name, (*each)->name) != 0)
                continue;
            memmove(argv + 2, argv + 1, (size_t)(word - 1) * sizeof *argv);
            argv[1] = name;
            return (*each)->run(argc - 1, argv + 1);
        }
    }
    if (argc < 2) {
        print_help(stderr);
        return CLI_WRONG_USAGE;
    }
    if (strcmp(argv[1], "--version") == 0)
        puts("arm-compute " AC_VERSION);
    else if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help"))
        print_help(stdout);
    else
        return cli_wrong_usage(
            ac_fail(AC_ERROR_INVALID, "'%s' is not a command; --help lists them", argv[1]));
    return CLI_SUCCESS;
}

int main(int argc, char **argv)
{
    cli_exit result = dispatch(argc, argv);
    if (result == CLI_SUCCESS && (fflush(stdout) != 0 || ferror(stdout)))
        return cli_conclude(ac_fail(AC_ERROR_FILE, "cannot write the output: %s", strerror(errno)));
    return result;
}
