// Runs a real llc, or any compiler that takes `FILE -o -`, and classifies a failure. Any thread may
// call it, each with a file of its own.
#pragma once

#include "llc/fault.h"

// What runs of one command have taken, in processor time. Zero at first; for one thread only.
typedef struct Pace {
  double least_seconds, seconds_a_byte;
} Pace;

typedef struct Llc {
  const char *command; // shell text
  const char *file;    // its input; the extension tells llc whether that is MIR or IR
  // Of processor time, so that a busy machine causes no false hang; or 0. A command that waits
  // instead gets several times as long.
  uint32_t seconds;
  double impatience; // if not 0, the seconds on the clock after which it counts as hung anyway
  // If not NULL, llc_run_text learns from each run, and takes one that is several times as slow as
  // the others for a hang. That is a guess, to be confirmed without it.
  Pace *pace;
} Llc;

typedef enum LlcEnding {
  LLC_COMPLETE,
  LLC_DIED,        // of a crash, a hang or an ordinary error
  LLC_INTERRUPTED, // see interrupts_hold
  LLC_CANNOT_RUN,  // `output` says why
} LlcEnding;

typedef struct LlcRun {
  LlcEnding ending;
  Str output;
  Str errors;  // if complete: warnings, such as those about fallbacks, and dumps
  Fault fault; // if it died
} LlcRun;

// On the file as it is. The result is in the arena.
LlcRun llc_run(const Llc *llc, Arena *arena);
// Writes the text to the file first.
LlcRun llc_run_text(const Llc *llc, Str text, Arena *arena);
// The same compiler with more flags, which are shell text.
Llc llc_with_flags(const Llc *llc, Arena *arena, const char *format, ...) PRINTF_LIKE(3);
// Whether `--version` names the release of LLVM that mirlab follows, or mirlab itself.
bool llc_is_our_release(const Llc *llc, Arena *arena);
