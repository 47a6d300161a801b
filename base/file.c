#include "base/file.h"

#include "base/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_STEP = 16 * 1024, WRITE_STEP = 32 * 1024, PERMISSION_BITS = 07777 };

int file_read_stream(FILE *stream, Buf *content) {
  size_t step = READ_STEP;
  struct stat status;
  if (fileno(stream) >= 0 && fstat(fileno(stream), &status) == 0 && S_ISREG(status.st_mode)) {
    if (status.st_size > LIMIT_FILE_BYTES)
      return EFBIG;
    step = (size_t)status.st_size + 1;
  }
  for (;; step = READ_STEP) {
    size_t count = fread(buf_reserve(content, step), 1, step, stream);
    content->size += count;
    if (content->size > LIMIT_FILE_BYTES)
      return EFBIG;
    if (count < step)
      return ferror(stream) ? errno : 0;
  }
}

int file_read(const char *path, Buf *content) {
  FILE *stream = fopen(path, "rbe");
  if (!stream)
    return errno;
  int error = file_read_stream(stream, content);
  fclose(stream);
  return error;
}

static int write_and_close(int descriptor, const Str *parts, size_t count) {
  char buffer[WRITE_STEP];
  FILE *stream = fdopen(descriptor, "wb");
  int error = stream ? 0 : errno;
  if (!stream) {
    close(descriptor);
    return error;
  }
  setvbuf(stream, buffer, _IOFBF, sizeof buffer);
  for (size_t i = 0; i < count && !error; i++)
    if (parts[i].size && !fwrite(parts[i].data, parts[i].size, 1, stream))
      error = errno;
  return fclose(stream) != 0 && !error ? errno : error;
}

// Not mkstemp: open applies the user's umask, which threads cannot ask for safely.
static int create_beside(const char *path, Buf *name) {
  int folder_size = (int)(basename(path) - path);
  for (unsigned attempt = 0;; attempt++) {
    name->size = 0;
    buf_format(name, "%.*s.mirlab-%d-%u.tmp", folder_size, path, (int)getpid(), attempt);
    int descriptor = open(buf_view(name).data, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor >= 0 || errno != EEXIST)
      return descriptor;
  }
}

static int replace_by_rename(const char *path, const struct stat *old, const Str *parts,
                             size_t count) {
  Buf temporary = {0};
  int descriptor = create_beside(path, &temporary);
  int error = descriptor < 0 ? errno : 0;
  if (descriptor >= 0) {
    if (old)
      fchmod(descriptor, old->st_mode & PERMISSION_BITS);
    error = write_and_close(descriptor, parts, count);
    if (!error && rename(temporary.data, path) != 0)
      error = errno;
    if (error)
      unlink(temporary.data);
  }
  buf_free(&temporary);
  return error;
}

int file_descriptor_named(const char *name) {
  Str path = str_from(name);
  uint64_t number;
  if (str_consume(&path, "/dev/fd/") || str_consume(&path, "/proc/self/fd/"))
    return str_to_u64(path, &number) && number <= INT32_MAX ? (int)number : -1;
  return str_is(path, "/dev/stdout")   ? STDOUT_FILENO
         : str_is(path, "/dev/stderr") ? STDERR_FILENO
                                       : -1;
}

int file_replace_with_parts(const char *path, const Str *parts, size_t count) {
  int named = file_descriptor_named(path);
  if (named >= 0) {
    int descriptor = fcntl(named, F_DUPFD_CLOEXEC, 0);
    return descriptor < 0 ? errno : write_and_close(descriptor, parts, count);
  }
  struct stat old;
  if (stat(path, &old) != 0)
    return replace_by_rename(path, NULL, parts, count);
  if (!S_ISREG(old.st_mode)) {
    int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    return descriptor < 0 ? errno : write_and_close(descriptor, parts, count);
  }
  if (access(path, W_OK) != 0) // a rename would not ask
    return errno;
  char *real_path = realpath(path, NULL);
  int error = real_path ? replace_by_rename(real_path, &old, parts, count) : errno;
  free(real_path);
  return error;
}

int file_replace(const char *path, Str content) {
  return file_replace_with_parts(path, &content, 1);
}

static bool have_one_inode(const char *a, const char *b, mode_t kind) {
  struct stat first, second;
  return stat(a, &first) == 0 && stat(b, &second) == 0 && (first.st_mode & S_IFMT) == kind &&
         first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

bool file_is_same(const char *a, const char *b) { return have_one_inode(a, b, S_IFREG); }

static const char *folder_of(Arena *arena, const char *path) {
  return str_format(arena, "%.*s.", (int)(basename(path) - path), path).data;
}

int file_check_folder(const char *path) {
  Arena arena = {0};
  int error = access(folder_of(&arena, path), F_OK) == 0 ? 0 : errno;
  arena_free(&arena);
  return error;
}

bool file_is_same_place(const char *a, const char *b) {
  if (access(a, F_OK) == 0)
    return file_descriptor_named(a) < 0 && file_is_same(a, b);
  Arena arena = {0};
  bool is_same = !strcmp(basename(a), basename(b)) &&
                 have_one_inode(folder_of(&arena, a), folder_of(&arena, b), S_IFDIR);
  arena_free(&arena);
  return is_same;
}

int file_make_directories(const char *path) {
  Buf prefix = {0};
  int error = 0;
  for (Str rest = str_from(path); rest.size && !error;) {
    buf_str(&prefix, str_cut(&rest, '/'));
    buf_char(&prefix, '/');
    if (mkdir(buf_view(&prefix).data, 0777) != 0 && errno != EEXIST)
      error = errno;
  }
  buf_free(&prefix);
  return error;
}
