#include "explain/vocabulary.h"

const VocabularyEntry VOCABULARY[] = {
    // Flags that can make a result poison.
    {"nuw", "No unsigned wrap: the result is poison if it overflows as an unsigned number."},
    {"nsw", "No signed wrap: the result is poison if it overflows as a signed number."},
    {"exact", "The result is poison if the division has a remainder, or the shift drops a 1 bit."},
    {"nneg", "Not negative: the result is poison if the operand's sign bit is set."},
    {"disjoint", "The result is poison if some bit is 1 in both operands."},
    {"samesign", "The result is poison if the operands' sign bits differ."},
    {"nusw", "The result is poison if the unsigned address plus the signed offset wraps."},
    {"inbounds", "The result is poison if the address leaves the object that it points into."},
    {"nonnull", "The result is poison if the pointer operand is null."},
    {"nnan", "No NaNs: the result is poison if it or an operand is a NaN."},
    {"ninf", "No infinities: the result is poison if it or an operand is infinite."},
    // The other fast-math flags.
    {"nsz", "No signed zeros: the sign of a zero does not matter."},
    {"arcp", "Allow reciprocal: a division may become a multiplication by the reciprocal."},
    {"contract", "It may be fused with another operation, as into an FMA, and rounded only once."},
    {"afn", "Approximate functions: a function such as sqrt or sin may be approximated."},
    {"reassoc", "It may be reassociated as if floats were real numbers, which changes rounding."},
    // Flags that say nothing of the result.
    {"nofpexcept", "It raises no floating-point exception that the program observes."},
    {"frame-setup", "It is part of the function's prologue."},
    {"frame-destroy", "It is part of the function's epilogue."},
    {"nomerge", "It must not be merged with an identical instruction, as by branch folding."},
    {"unpredictable", "A hint that the processor cannot predict the condition."},
    {"noconvergent", "This call is not convergent, even if its opcode is."},
    {"lr-split", "The register allocator inserted it to split a live range."},
    // Values.
    {"poison", "The result of an operation whose condition was broken. It spreads to what is "
               "computed from it, and branching on it is undefined behaviour."},
    {"undef", "A value that may be any bit pattern, and a different one at each use."},
    {0},
};
