// Target behaviour that needs code, not data. targets/NAME/hooks.c defines `NAME_hooks`, which
// serve every description with that target's name. Any member may be NULL.
#pragma once

#include "mir/instr.h"

struct BitSearch;
struct Parser;
struct Probe;
struct Verifier;

typedef struct TargetHooks {
  const struct Key *info_keys; // of machineFunctionInfo; without them, any key is kept
  // Checks or completes a function once its header and body are read. False after an error.
  bool (*finish_reading)(struct Parser *parser);
  // The opcode whose first immediate is spelled `.WORD`. Reading gives NULL, or an error.
  const char *spelled_opcode;
  const char *(*read_immediate)(Str word, int64_t *value);
  void (*print_immediate)(Buf *out, int64_t value);

  void (*verify_instr)(struct Verifier *v);                   // one of the target's own
  void (*adjust_reserved)(struct Verifier *v, uint32_t *set); // RESERVED_EVER, for this function

  // For the target's own opcodes, and for intrinsics.
  struct KnownBits (*known_bits)(struct BitSearch *search, const Instr *def, uint32_t width,
                                 struct Probe probe);
  uint32_t (*sign_bits)(struct BitSearch *search, const Instr *def, struct Probe probe);
  // What its rule files can call besides the usual functions (language/builtin.h). The rule
  // compiler refers to the table as TARGET_RULE_FUNCTIONS, with the target's name in capitals.
  const struct Builtin *rule_functions;
} TargetHooks;

const TargetHooks *target_hooks(const Target *target); // never NULL

static inline bool target_spells_immediate(const Target *target, uint32_t opcode) {
  const char *name = target_hooks(target)->spelled_opcode;
  return name && str_is(target_opcode_name(target, opcode), name);
}
