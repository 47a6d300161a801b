#include "base/system.h"

#include "base/limits.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define OWN_PROGRAM "/proc/self/exe"

const char *system_own_program(Arena *arena) {
  const char *named = getenv("MIRLAB_PROGRAM");
  return realpath(named ? named : OWN_PROGRAM, arena_alloc(arena, PATH_MAX));
}

static ssize_t append_to_buf(void *buf, const char *data, size_t size) {
  buf_str(buf, (Str){data, size});
  return (ssize_t)size;
}

// POSIX has no stream that writes through a function. Glibc, musl and FreeBSD have this one.
FILE *buf_open_stream(Buf *buf) {
  FILE *stream = fopencookie(buf, "w", (cookie_io_functions_t){.write = append_to_buf});
  if (stream)
    setvbuf(stream, NULL, _IONBF, 0);
  return stream;
}

#ifdef __linux__
#include <malloc.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>

// Under valgrind, the name in /proc would start valgrind, but opening it gives this program.
const char *system_open_own_program(Arena *arena, int least_descriptor, int *descriptor) {
  int low = open(OWN_PROGRAM, O_PATH | O_CLOEXEC);
  *descriptor = fcntl(low, F_DUPFD_CLOEXEC, least_descriptor);
  close(low);
  return getenv("MIRLAB_PROGRAM") ? system_own_program(arena)
                                  : str_format(arena, "/proc/self/fd/%d", *descriptor).data;
}

void system_name_process(const char *name) { prctl(PR_SET_NAME, name); }
void system_signal_when_orphaned(int signal) { prctl(PR_SET_PDEATHSIG, signal); }
bool system_pipe(int ends[2]) { return pipe2(ends, O_CLOEXEC) == 0; }
void system_prefer_huge_pages(void *memory, size_t size) { madvise(memory, size, MADV_HUGEPAGE); }

bool system_die_with_pipe(int descriptor) {
  return fcntl(descriptor, F_SETOWN, getpid()) == 0 && fcntl(descriptor, F_SETSIG, SIGKILL) == 0 &&
         fcntl(descriptor, F_SETFL, O_ASYNC) == 0;
}

uint64_t system_bytes_in_use(int pid) {
  enum { DECIMAL = 10, ROOM = 128 };
  char path[ROOM], text[ROOM] = "", *rest = text;
  snprintf(path, sizeof path, "/proc/%d/statm", pid);
  int file = open(path, O_RDONLY | O_CLOEXEC);
  ssize_t count = read(file, text, sizeof text - 1);
  close(file);
  uint64_t pages[3] = {0}; // mapped, resident, shared
  for (size_t i = 0; count > 0 && i < COUNT_OF(pages); i++)
    pages[i] = strtoull(rest, &rest, DECIMAL);
  return (pages[1] - pages[2]) * (uint64_t)sysconf(_SC_PAGESIZE);
}

unsigned system_default_jobs(void) {
  cpu_set_t set;
  return sched_getaffinity(0, sizeof set, &set) ? 1 : (unsigned)MIN(CPU_COUNT(&set), LIMIT_THREADS);
}
#else
#pragma GCC diagnostic ignored "-Wunused-parameter"
const char *system_open_own_program(Arena *arena, int least_descriptor, int *descriptor) {
  *descriptor = -1;
  return system_own_program(arena);
}

void system_name_process(const char *name) {}
void system_signal_when_orphaned(int signal) {}
void system_prefer_huge_pages(void *memory, size_t size) {}
bool system_die_with_pipe(int descriptor) { return true; }
uint64_t system_bytes_in_use(int pid) { return 0; }
unsigned system_default_jobs(void) {
  return MIN(MAX(sysconf(_SC_NPROCESSORS_ONLN), 1), LIMIT_THREADS);
}

bool system_pipe(int ends[2]) {
  return pipe(ends) == 0 && fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 &&
         fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
}
#endif

#ifdef M_TRIM_THRESHOLD
// Takes the heap up to the start of a huge page, and asks for that page. It costs as much as thirty
// small ones, and combining even a small file uses a hundred.
static void start_on_huge_page(void) {
  enum { ROOM_FOR_HEADERS = 64 };
  static char *volatile skipped; // reachable, so that it is not taken for a leak
  uintptr_t used_end = (uintptr_t)(skipped = heap_resize(NULL, 1)) + ROOM_FOR_HEADERS;
  size_t gap = -used_end % HUGE_PAGE_BYTES;
  skipped = heap_resize(skipped, gap);
  system_prefer_huge_pages(skipped + ROOM_FOR_HEADERS + gap, HUGE_PAGE_BYTES);
}

void heap_prepare(void) {
  mallopt(M_MMAP_THRESHOLD, 3 * HUGE_PAGE_BYTES);
  mallopt(M_TRIM_THRESHOLD, 8 * HUGE_PAGE_BYTES);
  mallopt(M_TOP_PAD, 2 * HUGE_PAGE_BYTES);
  start_on_huge_page();
}

void heap_keep(int bytes) {
  mallopt(M_MMAP_THRESHOLD, bytes);
  mallopt(M_TRIM_THRESHOLD, 2 * bytes);
}
#else
void heap_prepare(void) {}
void heap_keep(int bytes) { (void)bytes; }
#endif
