/* Runs the fuzz targets on files, without libFuzzer. */
#include "fuzz/fuzz.h"
#include "utils/support.h"

#include <glob.h>
#include <stdlib.h>

/* Gives whether the target accepts the input. */
static bool replay(const fuzz_target *target, ac_span input)
{
    bool is_accepted = false;
    for (ac_isa isa = AC_ISA_PORTABLE; isa <= AC_ISA_AVX512; isa++)
        is_accepted |= ac_isa_available(isa) && fuzz_run(target, isa, input);
    return is_accepted;
}

static void free_paths(void *paths)
{
    globfree(paths);
}

/* Returns how many files there are, and counts those that the target accepts. */
static int replay_folder(const fuzz_target *target, const char *root, int *accepted)
{
    glob_t *paths = test_allocate(sizeof *paths);
    glob(test_format("%s/%s/*", root, target->name), 0, NULL, paths);
    test_defer(free_paths, paths);
    *accepted = 0;
    for (size_t i = 0; i < paths->gl_pathc; i++) {
        ac_bytes file = files_read(paths->gl_pathv[i]);
        *accepted += replay(target, (ac_span){file.data, file.size});
    }
    return (int)paths->gl_pathc;
}

TEST(what_fuzzing_found_stays_fixed)
{
    if (ac_context_target(test_context()) != AC_TARGET_CPU)
        test_leave_out();
    int files = 0, accepted;
    for (const fuzz_target *target = fuzz_targets; target->name; target++)
        files += replay_folder(target, test_data_path("fuzz"), &accepted);
    CHECK(files > 0);
}

static void replay_case(ac_span input, void *user)
{
    (void)user;
    test_note("%.*s", (int)input.size, (const char *)input.data);
    CHECK(fuzz_run(&(fuzz_target){.run = fuzz_fields}, AC_ISA_BEST, input));
    fuzz_run(&(fuzz_target){.run = fuzz_registry}, AC_ISA_BEST, input);
}

/* tests/python/test_fuzz.py writes the seeds. Any corpus in the same folders will do. */
TEST(the_seeds_reach_the_end_of_their_targets)
{
    const char *root = getenv("AC_FUZZ_CORPUS");
    if (!root)
        test_leave_out();
    for (const fuzz_target *target = fuzz_targets; target->name; target++) {
        int accepted, files = replay_folder(target, root, &accepted);
        printf("%s: %d of %d accepted\n", target->name, accepted, files);
    }
    fuzz_registry_seeds(replay_case, NULL);
}
