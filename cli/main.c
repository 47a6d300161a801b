#include "base/system.h"
#include "cli/command.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

const Command *const COMMANDS[] = {
#define COMMAND(name) &name##_command,
#include "cli/commands.def"
#undef COMMAND
    NULL};

int main(int argc, char **argv) {
  // A closed pipe or a file size limit then becomes a write error that is reported.
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
  heap_prepare();
  int status = command_main(&(Console){stdin, stdout, stderr}, NULL, argc, argv);
  if (status == STATUS_CRASH) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    abort();
  }
  return status;
}
