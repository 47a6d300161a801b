// libmirlab: verify and combine LLVM's Machine IR, and check text as FileCheck does.
//
// Build with `pkg-config --cflags --libs mirlab`. The library keeps no global state: any function
// may be called from several threads, which may share one combiner.
#ifndef MIRLAB_H
#define MIRLAB_H

#ifdef __cplusplus
extern "C" {
#endif

// The same as the program's exit status.
typedef enum MirlabStatus {
  MIRLAB_OK = 0,
  MIRLAB_FINDING = 1,   // invalid MIR, or a check that fails
  MIRLAB_BAD_INPUT = 2, // text that cannot be read, or rules that loop
  MIRLAB_UNDECIDED = 3, // a target without a description
} MirlabStatus;

// The contents of a file, and the name that messages give it.
typedef struct MirlabText {
  const char *name;
  const char *text;
} MirlabText;

// Neither string is NULL. Release them with mirlab_result_free.
typedef struct MirlabResult {
  MirlabStatus status;
  char *output;
  char *messages; // as the program would print them
} MirlabResult;

typedef struct MirlabCombiner MirlabCombiner;

const char *mirlab_version(void);
void mirlab_result_free(MirlabResult *result);

// `triple` may be NULL, for the embedded IR's, the first RUN line's, or AArch64.
MirlabResult mirlab_verify(MirlabText mir, const char *triple);

// A pass with the built-in rules and yours. `pass` is NULL for aarch64-prelegalizer-combiner, and
// `rules` is NULL for none. `*combiner` is NULL unless the status is MIRLAB_OK.
MirlabResult mirlab_combiner_new(const char *pass, const MirlabText *rules,
                                 MirlabCombiner **combiner);
void mirlab_combiner_free(MirlabCombiner *combiner);
// Verifies, combines, verifies again, and gives the new text as `output`.
MirlabResult mirlab_combine(const MirlabCombiner *combiner, MirlabText mir, const char *triple);

// Matches the CHECK lines of `checks` against `input`.
MirlabResult mirlab_filecheck(MirlabText checks, MirlabText input);

#ifdef __cplusplus
}
#endif
#endif
