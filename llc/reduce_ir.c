// llvm-reduce's test is a line of shell that sends us the candidate's path, and exits with the
// answer. It asks about the same text again before each of its passes, so answers are remembered.
#include "llc/reduce_ir.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/map.h"
#include "base/process.h"
#include "base/system.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAUSE_MS = 20, READ_STEP = 4096, ANSWER_NO = 1, ANSWER_YES };

// The folder is $1. Its temporary files go there, since it may be killed.
#define ARGUMENTS                                                                                  \
  "--test=/bin/sh --test-arg=-c "                                                                  \
  "--test-arg='printf \"%%s\\\\0\" \"$0\" >&3; read -r answer <&3; exit \"$answer\"' "             \
  "-o \"$1/reduced.ll\" \"$1/unreduced.ll\""

static bool is_interesting(IrReduction *reduction, const char *path, Arena *arena, Map *answers) {
  Buf text = {0};
  file_read(path, &text);
  MapValue *answer = map_slot_number(arena, answers, str_hash(buf_view(&text)));
  if (!answer->number) {
    answer->number = reduction->test(reduction->context, buf_view(&text)) ? ANSWER_YES : ANSWER_NO;
    if (answer->number == ANSWER_YES)
      SWAP(reduction->text, text);
  }
  buf_free(&text);
  return answer->number == ANSWER_YES;
}

// False if it had to stop before llvm-reduce did.
static bool serve(IrReduction *reduction, int socket, Arena *arena) {
  double deadline = clock_seconds() + reduction->seconds;
  Map answers = {0};
  Buf path = {0};
  ssize_t count = 1;
  while (count > 0 && clock_seconds() < deadline && !interrupts_pending()) {
    if (poll(&(struct pollfd){socket, POLLIN, 0}, 1, PAUSE_MS) <= 0)
      continue;
    count = read(socket, buf_reserve(&path, READ_STEP), READ_STEP);
    path.size += (size_t)MAX(count, 0);
    if (!path.size || path.data[path.size - 1])
      continue;
    const char *status = is_interesting(reduction, path.data, arena, &answers) ? "0\n" : "1\n";
    send(socket, status, strlen(status), MSG_NOSIGNAL);
    path.size = 0;
  }
  buf_free(&path);
  return count <= 0;
}

static int start(const IrReduction *reduction, int socket, Arena *arena, pid_t *pid) {
  Str script = str_format(
      arena, "ulimit -c 0; export LLVM_DISABLE_SYMBOLIZATION=1 TMPDIR=\"$1\"; exec %s " ARGUMENTS,
      reduction->command);
  const char *argv[] = {"/bin/sh", "-c", script.data, "sh", reduction->folder, NULL};
  int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
  int given[] = {nothing, nothing, nothing, socket};
  int error =
      process_spawn(&(Spawn){argv[0], argv, NULL, given, COUNT_OF(given), .is_apart = true}, pid);
  close(nothing);
  return error;
}

IrReductionEnding llvm_reduce(IrReduction *reduction) {
  Arena arena = {0};
  IrReductionEnding ending = IR_REDUCTION_FAILED;
  int ends[2];
  if (!file_replace(str_format(&arena, "%s/unreduced.ll", reduction->folder).data,
                    buf_view(&reduction->text)) &&
      !socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) {
    pid_t pid;
    int error = start(reduction, ends[1], &arena, &pid), status = 1;
    close(ends[1]);
    if (!error) {
      bool has_ended = serve(reduction, ends[0], &arena);
      kill(-pid, SIGKILL);
      waitpid(pid, &status, 0);
      ending = !has_ended ? IR_REDUCTION_STOPPED : status ? IR_REDUCTION_FAILED : IR_REDUCED;
    }
    close(ends[0]);
  }
  arena_free(&arena);
  return ending;
}
