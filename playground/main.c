// The WebAssembly module: the commands that start no other program, behind one function.
#include "cli/command.h"

#include <errno.h>
#include <spawn.h>

const Command *const COMMANDS[] = {&print_command,   &verify_command, &combine_command,
                                   &run_command,     &equiv_command,  &llc_command,
                                   &explain_command, &prove_command,  NULL};

// `words` is a command line in which each word ends with a zero byte. What the command prints goes
// to the files that `out` and `err` name. Returns its exit status.
int playground_run(char *words, int count, const char *out, const char *err) {
  Arena arena = {0};
  char **argv = arena_array(&arena, char *, count + 1);
  for (int i = 0; i < count; i++, words += strlen(words) + 1)
    argv[i] = words;
  Console console = {stdin, fopen(out, "w"), fopen(err, "w")};
  int status = command_main(&console, NULL, count, argv);
  fclose(console.out);
  fclose(console.err);
  arena_free(&arena);
  return status;
}

// Emscripten's C library lacks it, and a browser starts no programs.
int posix_spawnp(pid_t *restrict pid, const char *restrict file,
                 const posix_spawn_file_actions_t *actions, const posix_spawnattr_t *restrict attrp,
                 char *const argv[restrict], char *const envp[restrict]) {
  (void)pid, (void)file, (void)actions, (void)attrp, (void)argv, (void)envp;
  return ENOSYS;
}
