#include "harness/shell.h"

#include "base/file.h"
#include "base/status.h"
#include "harness/external.h"

#include <errno.h>
#include <unistd.h>

const char **words_to_argv(Arena *arena, Words words) {
  const char **argv = arena_array(arena, const char *, words.count + 1);
  return memcpy(argv, words.items, words.count * sizeof *argv);
}

void shell_begin(Shell *shell) { shell->outer_environment = environ; }

void shell_end(Shell *shell) {
  environ = shell->outer_environment;
  buf_free(&shell->stop_reason);
  buf_free(&shell->remarks);
  buf_free(&shell->checked);
}

// Each change makes a new array, so that `env` can put the old one back.
void shell_set_variable(Shell *shell, const char *assignment) {
  size_t name_size = strcspn(assignment, "=");
  Words changed = {0};
  for (char **entry = environ; *entry; entry++)
    if (strncmp(*entry, assignment, name_size) != 0 || (*entry)[name_size] != '=')
      vec_push(shell->arena, &changed, *entry);
  if (assignment[name_size])
    vec_push(shell->arena, &changed, assignment);
  vec_push(shell->arena, &changed, NULL);
  environ = (char **)changed.items;
}

int shell_stop(Shell *shell, ShellStop stop, const char *format, ...) {
  if (shell->stop == SHELL_RUNNING) {
    shell->stop = stop;
    va_list arguments;
    va_start(arguments, format);
    buf_vformat(&shell->stop_reason, format, arguments);
    va_end(arguments);
  }
  return STATUS_FINDING;
}

const char *shell_private_file(Shell *shell, const char *name) {
  file_make_directories(shell->private_folder);
  return str_format(shell->arena, "%s/%s", shell->private_folder, name).data;
}

// The file of one redirection, and the text read from it or bound for it.
typedef struct OpenFile {
  const char *path;
  FILE *stream;
  Buf text;
} OpenFile;

static bool report_file_error(const char *path, int error, Buf *output) {
  buf_format(output, "%s: %s\n", path, strerror(error));
  return false;
}

static bool open_redirect(const Redirect *redirect, OpenFile *file, Streams *streams) {
  bool is_output = redirect->descriptor == STDOUT_FILENO;
  Buf **target = is_output ? &streams->out : &streams->err;
  if (redirect->kind == REDIRECT_DUPLICATE) {
    *target = is_output ? streams->err : streams->out;
    return true;
  }
  file->path = redirect->path;
  if (redirect->kind == REDIRECT_READ) {
    int error = file_read(file->path, &file->text);
    streams->in = buf_view(&file->text);
    return !error || report_file_error(file->path, error, streams->err);
  }
  file->stream = fopen(file->path, redirect->kind == REDIRECT_APPEND ? "ae" : "we");
  if (!file->stream)
    return report_file_error(file->path, errno, streams->err);
  *target = &file->text;
  return true;
}

static bool close_redirect(OpenFile *file, Buf *output) {
  bool written = true;
  if (file->stream) {
    written =
        fwrite(buf_view(&file->text).data, 1, file->text.size, file->stream) == file->text.size;
    written &= fclose(file->stream) == 0;
  }
  buf_free(&file->text);
  return written || report_file_error(file->path, errno, output);
}

static int run_command(Shell *shell, const SimpleCommand *command, Streams streams) {
  Buf *errors = streams.err;
  OpenFile *files = arena_array(shell->arena, OpenFile, command->redirects.count);
  bool opened = true;
  for (uint32_t i = 0; opened && i < command->redirects.count; i++)
    opened = open_redirect(&command->redirects.items[i], &files[i], &streams);
  int status = opened ? shell_run_words(shell, command->words, &streams) : STATUS_FINDING;
  for (uint32_t i = 0; i < command->redirects.count; i++)
    if (!close_redirect(&files[i], errors))
      status = STATUS_FINDING;
  return status;
}

static int run_pipeline(Shell *shell, const SimpleCommand *first, const SimpleCommand *last,
                        Buf *output) {
  int status = 0;
  Buf input = {0};
  for (const SimpleCommand *command = first; command <= last && !shell->stop; command++) {
    Buf piped = {0};
    Streams streams = {buf_view(&input), command == last ? output : &piped, output, NULL};
    int own_status = run_command(shell, command, streams);
    status = own_status ? own_status : status;
    buf_free(&input);
    input = piped;
  }
  buf_free(&input);
  return status;
}

int shell_run_line(Shell *shell, Str line, Buf *output) {
  SimpleCommands commands = {0};
  if (!shell_parse(line, shell->arena, &commands))
    return external_run_line(shell, line, output);
  int status = 0;
  Joint joint = JOINT_SEQUENCE;
  for (uint32_t first = 0, last = 0; first < commands.count; first = ++last) {
    while (commands.items[last].joint == JOINT_PIPE)
      last++;
    if (joint == JOINT_SEQUENCE || (joint == JOINT_AND) == (status == 0))
      status = run_pipeline(shell, &commands.items[first], &commands.items[last], output);
    joint = commands.items[last].joint;
  }
  return status;
}
