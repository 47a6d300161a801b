// The markers around a call may move the stack pointer, which a run shows only if the stack is
// dynamic.
#pragma once

#include "mir/function.h"

// Counts the places where that could matter: a frame without a call, a move of the stack pointer
// within a frame, and a store through the stack pointer outside the frame in which it was read.
uint32_t call_frames_count_misuses(Arena *arena, const Function *function);
