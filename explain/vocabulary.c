#include "explain/vocabulary.h"

#include <ctype.h>

const VocabularyEntry VOCABULARY[] = {
    // Flags that can make a result poison.
    {"nuw", "No unsigned wrap: the result is poison if it overflows as an unsigned number.",
     "At s8, nuw G_ADD of 255 and 1 is poison, where a plain G_ADD gives 0. A shift or G_TRUNC "
     "with nuw drops only zeros.",
     "nsw poison flags"},
    {"nsw", "No signed wrap: the result is poison if it overflows as a signed number.",
     "At s8, nsw G_ADD of 127 and 1 is poison, where a plain G_ADD gives -128. So x + 1 > x may be "
     "folded to true. clang sets it on C's signed arithmetic. A shift or G_TRUNC with nsw drops "
     "only copies of the result's sign bit.",
     "nuw poison flags"},
    {"exact", "The result is poison if the division has a remainder, or the shift drops a 1 bit.",
     "exact G_LSHR of 6 by 1 is 3, but of 7 by 1 is poison. So shifting back gives the operand "
     "again.",
     "poison flags"},
    {"nneg", "Not negative: the result is poison if the operand's sign bit is set.",
     "A nneg G_ZEXT may therefore become a G_SEXT, on a target where that is cheaper.",
     "poison flags"},
    {"disjoint", "The result is poison if some bit is 1 in both operands.",
     "There is then no carry, so a disjoint G_OR may become a G_ADD or a G_XOR.",
     "known-bits poison flags"},
    {"samesign", "The result is poison if the operands' sign bits differ.",
     "Signed and unsigned order then agree, so ult may become slt, and the reverse.",
     "poison flags"},
    {"nusw", "The result is poison if the unsigned address plus the signed offset wraps.",
     "It is the nusw of IR's getelementptr.", "inbounds nuw"},
    {"inbounds", "The result is poison if the address leaves the object that it points into.",
     "It is the inbounds of IR's getelementptr. MIR does not say where most objects end, so mirlab "
     "takes it as poison only if the pointer wraps or leaves its half of the address space.",
     "nusw poison"},
    {"nonnull", .summary = "The result is poison if the pointer operand is null."},
    {"nnan", "No NaNs: the result is poison if it or an operand is a NaN.",
     "With it, x == x may be folded to true.", "fast-math poison"},
    {"ninf", "No infinities: the result is poison if it or an operand is infinite.",
     "With it and nnan, x - x may be folded to 0.0.", "fast-math poison"},
    // The other fast-math flags.
    {"nsz", "No signed zeros: the sign of a zero does not matter.",
     "-0.0 + 0.0 is 0.0, so x + 0.0 may become x only with this flag. x + -0.0 always may.",
     "fast-math"},
    {"arcp", "Allow reciprocal: a division may become a multiplication by the reciprocal.",
     "x / 3.0 and x * (1.0 / 3.0) can differ in the last bit.", "fast-math"},
    {"contract", "It may be fused with another operation, as into an FMA, and rounded only once.",
     "Both the product and the sum need the flag.", "fast-math G_FMA"},
    {"afn", "Approximate functions: a function such as sqrt or sin may be approximated.",
     "Nothing says how close the approximation is, so no proof relies on it.", "fast-math"},
    {"reassoc", "It may be reassociated as if floats were real numbers, which changes rounding.",
     "As floats, (1e30 + -1e30) + 1.0 is 1.0, but 1e30 + (-1e30 + 1.0) is 0.0.", "fast-math"},
    // Flags that say nothing of the result.
    {"nofpexcept", .summary = "It raises no floating-point exception that the program observes."},
    {"frame-setup", .summary = "It is part of the function's prologue."},
    {"frame-destroy", .summary = "It is part of the function's epilogue."},
    {"nomerge",
     .summary = "It must not be merged with an identical instruction, as by branch folding."},
    {"unpredictable", .summary = "A hint that the processor cannot predict the condition."},
    {"noconvergent", .summary = "This call is not convergent, even if its opcode is."},
    {"lr-split", .summary = "The register allocator inserted it to split a live range."},
    // Values, types and registers.
    {"poison",
     "The result of an operation whose condition was broken. It spreads to what is "
     "computed from it, and branching on it is undefined behaviour.",
     "It comes from a flag that does not hold, as when nsw G_ADD overflows, or from a shift by the "
     "width or more. Computing it is harmless, so such an instruction can be moved. Each lane of a "
     "vector is poison or not by itself. G_SELECT passes on only that of its condition and of the "
     "operand that it picks, and G_FREEZE turns it into some fixed value. A rewrite may replace "
     "poison by anything.",
     "undef undefined-behaviour refinement G_FREEZE"},
    {"undef", "A value that may be any bit pattern, and a different one at each use.",
     "G_IMPLICIT_DEF gives it, and so do the high bits of G_ANYEXT. Unlike poison it need not "
     "spread: undef & 0 is 0. As uses may differ, undef * 2 is even but undef + undef need not be, "
     "so a rewrite that uses a value more often than before may need G_FREEZE.",
     "poison refinement G_IMPLICIT_DEF G_FREEZE"},
    {"undefined-behaviour", "An operation after which nothing is required of the program.",
     "Examples are a division by zero, and a branch on poison or an access through it. Unlike "
     "poison, it does its harm when the instruction runs, even if the result is unused. A rewrite "
     "may remove it, but never add it.",
     "poison refinement"},
    {"refinement", "New code refines old code if it does only what the old code was allowed to do.",
     "It may replace poison or undef by a value, and do anything where the old code had undefined "
     "behaviour, but never the reverse. This is what 'mirlab equiv' and 'mirlab prove' check.",
     "poison undef undefined-behaviour"},
    {"flags", "Words before an opcode, such as nsw, that assert something or allow some latitude.",
     "Dropping a flag is always right, but for the few that mark code, such as frame-setup. "
     "Copying one to a new instruction is right only if it holds there too, which is a common bug "
     "in combines.",
     "nuw nsw exact disjoint nneg samesign inbounds fast-math"},
    {"fast-math", "The flags that let floating-point code depart from IEEE 754.",
     "nnan and ninf make some results poison. The others allow a result that differs. IR's 'fast' "
     "is all seven.",
     "nnan ninf nsz arcp contract afn reassoc"},
    {"known-bits",
     "For each bit of a register, whether an analysis can show that it is always 0, or always 1.",
     "After G_SHL by 3 the low three bits are known to be 0, which at s32 is shown as ?{24} "
     "?????000. An unknown bit may still be constant. 'mirlab explain FILE --known-bits' shows "
     "them.",
     "known_zero known_one sign_bits"},
    {"LLT", "Low-level type: a generic register's size and shape, such as s32, p0 or <4 x s16>.",
     "s32 is 32 bits, p0 a pointer into address space 0, and <4 x s16> a vector of four lanes. "
     "Whether the bits are signed, unsigned or a float is up to the opcode.",
     "generic-MIR register-bank"},
    {"generic-MIR", "Machine IR whose G_ opcodes and typed virtual registers belong to no target.",
     "It is in SSA form: each virtual register has one def, and G_PHI joins values. 'mirlab "
     "explain opcodes' lists the opcodes.",
     "LLT GlobalISel G_PHI"},
    {"register-bank", "The kind of register that will hold a value, such as gpr or fpr.",
     "In %x:gpr(s32), gpr is the bank; '_' means none yet. A COPY between banks is a real "
     "instruction, and often a slow one.",
     "RegBankSelect register-class"},
    {"register-class", "The physical registers that a virtual register may become, such as gpr32.",
     "Each operand of a selected instruction requires one. It takes the place of the bank and the "
     "type.",
     "register-bank InstructionSelect"},
    // Passes.
    {"GlobalISel", "LLVM's instruction selector that works on whole functions of generic MIR.",
     "Its four passes are those below, in that order, with combiners between them. 'llc "
     "-global-isel' turns it on.",
     "IRTranslator Legalizer RegBankSelect InstructionSelect combiner"},
    {"IRTranslator",
     "The pass that turns LLVM IR into generic MIR, nearly instruction by instruction.",
     "It also lowers calls, arguments and results to the target's physical registers.",
     "GlobalISel generic-MIR"},
    {"Legalizer",
     "The pass that replaces each opcode and type that the target lacks by ones that it has.",
     "It widens an s8 sum to s32, splits an s128 one in two, or calls a library. An opcode is "
     "legal at the types that it leaves alone.",
     "GlobalISel legal allowed"},
    {"RegBankSelect", "The pass that gives each virtual register a register bank.",
     "Where a value is needed in another bank, it adds a COPY.", "GlobalISel register-bank"},
    {"InstructionSelect", "The pass that replaces generic instructions by the target's own.",
     "One selected instruction may cover several generic ones, as a multiply-add does.",
     "GlobalISel register-class"},
    {"combiner", "A pass that applies small rewrites, or combines, to generic MIR.",
     "It takes an instruction from its worklist, tries each rule that has it as its root, and "
     "erases what becomes dead. 'mirlab explain rules' lists the rules.",
     "GlobalISel refinement"},
    // Words of rules.
    {"either", "In a rule: the line matches its first two register operands in both orders.",
     "A comparison's predicate is swapped with them. Without this word nothing commutes.",
     "one_use optional"},
    {"one_use",
     "In a rule: the line matches only if its result has one use, apart from debug uses.",
     "The instruction then dies with the root, so the rewrite does not compute anything twice.",
     "either optional"},
    {"optional", "In a rule: the line may be missing from the code.",
     "In '%a = optional G_ADD %x, C', %a then stands for %x, and C for 0.", "either one_use"},
    {"each", "In a rule: the line stands for one line for each element of its lists.",
     "A list is written as %p... or C..., and holds an instruction's remaining operands or a "
     "vector's lanes.",
     "replace"},
    {"replace", "In a rule: 'replace %r, %x' makes all uses of %r read %x.",
     "The combiner then erases what is left dead.", "resize combiner"},
    {"resize", "In a rule: builds this extension, a truncation or a copy, as the types require.",
     .related = "replace"},
    {0},
};

static int plain_letter(char c) { return c == ' ' || c == '_' ? '-' : tolower((unsigned char)c); }

static bool is_type(Str word) {
  if (str_starts_with(word, "<") && str_consume_end(&word, ">"))
    word = str_after(word, " x ");
  return word.size > 1 && strchr("sp", *word.data) && str_to_u64(str_drop(word, 1), &(uint64_t){0});
}

const VocabularyEntry *vocabulary_find(Str word) {
  word = is_type(word) ? STR("LLT") : word;
  for (const VocabularyEntry *entry = VOCABULARY; entry->word; entry++) {
    bool is_same = strlen(entry->word) == word.size;
    for (size_t i = 0; is_same && i < word.size; i++)
      is_same = plain_letter(word.data[i]) == plain_letter(entry->word[i]);
    if (is_same)
      return entry;
  }
  return NULL;
}
