// Judges what each pass did to each function of some stages.
#pragma once

#include "validate/stages.h"

// Appends to Validation.steps, by function and then by pass. False if the program has ended.
bool steps_judge(Program *program, const Stages *stages);
// The place in the program's own pipeline of a step's pass.
uint32_t step_place(const Program *program, const Step *step);
