// Reads records, runs the function that each names on the registers and memory that it holds, and
// writes it back. It has no C library, so that it builds for any target. See machine.py.
#include <stdint.h>

enum { GPRS = 10, VECTORS = 8, VECTOR_BYTES = 32, MEMORY_BYTES = 96, STACK_BYTES = 1 << 16 };
enum { SIGILL = 4, SIGTRAP = 5, SIGBUS = 7, SIGFPE = 8, SIGSEGV = 11, SA_NODEFER = 1 << 30 };

__attribute__((section(".record"))) struct {
  uint32_t function, signal;
  uint64_t flags, gprs[GPRS];
  uint8_t vectors[VECTORS][VECTOR_BYTES], memory[MEMORY_BYTES];
} record;

__attribute__((aligned(64))) uint8_t stack[STACK_BYTES];
extern void (*const functions[])(void);

// These are in each machine's `assembly`. `restart` calls `serve` on an empty stack.
long system_call(long a, long b, long c, long d, long number);
void call_with_record(void (*function)(void));
void restart(void);

#if __x86_64__
enum { READ = 0, WRITE = 1, EXIT = 60, SIGACTION = 13, SA_RESTORER = 1 << 26 };
#else
enum { READ = 63, WRITE = 64, EXIT = 93, SIGACTION = 134, SA_RESTORER = 0 };
#endif

static long transfer(long number, long descriptor) {
  return system_call(descriptor, (long)&record, sizeof record, 0, number);
}

static void report_signal(int signal) {
  record.signal = signal;
  transfer(WRITE, 1);
  restart();
}

void serve(void) {
  static const int signals[] = {SIGILL, SIGTRAP, SIGBUS, SIGFPE, SIGSEGV};
  static const struct {
    void (*handler)(int);
    long flags, rest[3];
  } action = {report_signal, SA_NODEFER | SA_RESTORER, {0}};
  for (unsigned i = 0; i < sizeof signals / sizeof *signals; i++)
    system_call(signals[i], (long)&action, 0, sizeof(uint64_t), SIGACTION);
  while (transfer(READ, 0) == sizeof record) {
    call_with_record(functions[record.function]);
    transfer(WRITE, 1);
  }
  system_call(0, 0, 0, 0, EXIT);
}
