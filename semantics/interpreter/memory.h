// Byte memory, as the list of all writes to it. Addresses have 64 bits.
#pragma once

#include "semantics/interpreter/environment.h"

typedef enum WriteKind {
  WRITE_BYTE,
  WRITE_FILL,  // `size` bytes, all alike
  WRITE_COPY,  // `size` bytes from `source`
  WRITE_UNDEF, // `size` bytes of a stack object, whose life starts anew
  WRITE_CALL,  // call number `source` may have written anything that it can reach
} WriteKind;

typedef struct Write {
  WriteKind kind;
  uint32_t previous; // while all are plain: the time just after the last write to this address
  Term guard, address;
  Lane byte;
  const struct WriteRange *range;
} Write;

typedef struct WriteRange {
  Term size, source;
} WriteRange;

static inline bool write_is_run(const Write *write) {
  return write->kind != WRITE_BYTE && write->kind != WRITE_CALL;
}

// A time is a number of writes.
typedef struct Memory {
  Domain *d;
  Environment *environment;
  VEC(Write) writes;
  bool starts_at_entry; // of the function, whose stack objects are thus uninitialized
  // These index the writes while all are plain: unconditional, and to constant addresses.
  bool is_mixed;
  Map latest;               // from an address to the time just after its last write
  VEC(uint32_t) call_times; // the time just after each WRITE_CALL
  uint64_t work;            // how many writes the reads have had to look through
} Memory;

// Once `work` has reached this, what is read may be wrong.
enum { MEMORY_MOST_WORK = 1 << 21 };

void memory_write(Memory *memory, Write write);
// The byte as it was at a time, on a path where `guard` holds.
Lane memory_read(Memory *memory, uint32_t time, Term guard, Term address);
// The time just after the last call before `time` that is certain to have happened; or 0.
uint32_t memory_last_call(const Memory *memory, uint32_t time, Term guard);
