// Decides where LLVM lets a match start and end. LLVM's regex library first runs an automaton that
// differs from POSIX, in ways that can change a verdict:
//
// - A back-reference is a copy of its group, anchors included.
// - At one place in the input, word anchors come after line anchors: [[:>:]]$ never matches.
// - If the regex is small, a match passes only as many line anchors at one place as the regex's
//   text holds, and one word anchor: ($){2} never matches.
// - It restarts the match whenever its state set equals the initial one, so the match
//   of (a?|b)c in "bc" is just "c".
#pragma once

#include "filecheck/program.h"

typedef struct Automaton Automaton;

// NULL if it is too large. It refers to the tree.
Automaton *automaton_build(Arena *arena, const PosixNode *root);
// Moves *start to where LLVM begins to look for a match. False if there is none to find.
bool automaton_skip(RegexEngine *engine, Automaton *automaton, Str subject, size_t *start);
// Appends the end of every match that starts at `start`, in rising order.
void automaton_ends(RegexEngine *engine, Automaton *automaton, Str subject, size_t start,
                    Offsets *ends);
