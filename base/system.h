// What POSIX lacks. Only system.c may use Linux's or glibc's own interfaces.
#pragma once

#include "base/buf.h"

enum { HUGE_PAGE_BYTES = 1 << 21 };

// A path that starts this program again, or NULL with errno. $MIRLAB_PROGRAM overrides it.
const char *system_own_program(Arena *arena);
// The same for one use, even if the file has been replaced. Close *descriptor after that use.
const char *system_open_own_program(Arena *arena, int least_descriptor, int *descriptor);
void system_name_process(const char *name);
void system_signal_when_orphaned(int signal); // when the thread that forked this process ends
// Asks to be killed when the other end of the pipe closes. False on an error.
bool system_die_with_pipe(int descriptor);
bool system_pipe(int ends[2]); // they close on exec; false with errno
// What a process has resident, less the code and files that it shares; 0 if that is not known.
uint64_t system_bytes_in_use(int pid);
unsigned system_default_jobs(void); // the processors that we may use, up to LIMIT_THREADS
void system_prefer_huge_pages(void *memory, size_t size);

// For a program to call first. It spares page faults: the next function then reuses the last one's
// pages, where the C library would give them back.
void heap_prepare(void);
// Instead, for a program that makes and frees blocks of up to that size again and again.
void heap_keep(int bytes);
// A stream that appends to the buffer; NULL if there is no memory for one.
FILE *buf_open_stream(Buf *buf);
