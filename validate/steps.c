#include "validate/steps.h"

#include "base/parallel.h"
#include "base/version.h"
#include "equiv/check_pair.h"
#include "fuzz/judge.h"
#include "verifier/verifier.h"

// One function's way through the passes. Only one thread may use a function, and each stage is in
// two steps, so this is the unit of work.
typedef struct Course {
  Str name;
  size_t size;
  const SolverSessions *sessions;
  Arena arena;
  VEC(Step) steps; // their passes are places in the program's pipeline
} Course;

typedef struct Judging {
  const Program *program;
  const Stages *stages;
  VEC(Course) courses;
  VEC(Course *) by_size;
  _Atomic uint32_t done;
} Judging;

// "remark: f.c:1:2: unable to legalize instruction: ... (in function: f)"
static Str fallback_reason(const Judging *judging, Str name, Arena *arena) {
  const char *ending = str_format(arena, " (in function: %.*s)", STR_ARG(name)).data;
  for (Str rest = judging->stages->items[judging->stages->end - 1].run.errors; rest.size;) {
    Str line = str_cut(&rest, '\n');
    if (str_consume(&line, "remark: ") && str_consume_end(&line, ending))
      return str_trim(str_after(line, ": "));
  }
  return STR("");
}

static Step step_of_death(const Fault *fault) {
  return fault->kind == FAULT_REFUSED
             ? (Step){.outcome = STEP_UNDECIDED, .reason = fault_message(fault)}
             : (Step){.outcome = STEP_FAILED, .fault = *fault};
}

static Str sites_of(const Refinement *refinement, Arena *arena) {
  if (!refinement->counterexample.site.cause)
    return STR("");
  Buf lines = {0};
  buf_format(&lines, "%s\n", refinement->counterexample.site.cause);
  vec_each (other, &refinement->others)
    buf_format(&lines, "%s\n", other->site.cause ? other->site.cause : "");
  return buf_finish(&lines, arena);
}

static Step step_of_check(const PairCheck *check, const Diags *diags, Arena *arena) {
  if (check->verdict == PAIR_INVALID)
    return (Step){.outcome = STEP_FAILED, .fault = fault_of_invalidity(diags, arena)};
  if (check->verdict == PAIR_REFUTED)
    return (Step){.outcome = STEP_REFUTED,
                  .fault = fault_of_counterexample(&check->refinement.counterexample, arena),
                  .sites = sites_of(&check->refinement, arena)};
  if (check->verdict == PAIR_PROVED)
    return (Step){.outcome = STEP_PROVED};
  Str why = diags->list.count ? diags->list.items[0].message : STR("");
  return (Step){.outcome = STEP_UNDECIDED,
                .reason = str_format(arena, "%s%s%.*s", check->refinement.reason,
                                     why.size ? ": " : "", STR_ARG(why))};
}

// By mirlab's stricter checks, as the fuzzer judges. A later pass would crash, and get the blame.
static bool turns_invalid(const Function *before, const Function *after, Arena *arena,
                          Fault *fault) {
  if (verify_function(after, arena, NULL))
    return false;
  Function *versions[] = {function_clone(before), function_clone(after)};
  for (size_t i = 0; i < COUNT_OF(versions); i++)
    function_drop_stale_flags(versions[i]);
  bool is_invalid = judge_function(versions[0], versions[1], (Scrutiny){0}, arena, fault);
  for (size_t i = 0; i < COUNT_OF(versions); i++)
    function_free(versions[i]);
  return is_invalid;
}

static Step compare(const Judging *judging, uint32_t place, Course *course) {
  const Program *program = judging->program;
  const Stage *to = &judging->stages->items[place], *from = to - 1;
  validation_progress(program->validation, "%s: %u of %u functions; %s on %.*s", program->path,
                      judging->done, judging->courses.count,
                      program->pipeline.items[place].name.data, STR_ARG(course->name));

  const Function *before = stage_function(from, course->name),
                 *after = stage_function(to, course->name);
  if (!before || !after) {
    const Buf *error = before ? &to->error : &from->error;
    return (Step){.outcome = STEP_UNDECIDED,
                  .reason = error->size ? (Str){error->data, error->size}
                                        : STR("mirlab cannot read the function")};
  }
  Arena scratch = {0};
  Diags diags = {0};
  Effort effort = program->validation->effort;
  effort.sessions = course->sessions;
  Step step = {.outcome = STEP_FAILED};
  if (turns_invalid(before, after, &scratch, &step.fault)) {
    step.fault = fault_copy(&step.fault, &course->arena);
  } else {
    PairCheck check = check_pair_of(&scratch, before, after, effort, &diags);
    step = step_of_check(&check, &diags, &course->arena);
  }
  // Of the checks that LLVM has, those of llc's own release count, and it has passed them.
  if (step.outcome == STEP_FAILED && !program->validation->is_our_release &&
      !verify_function_leniently(after, &scratch, NULL))
    step = (Step){.outcome = STEP_UNDECIDED,
                  .reason = str_format(&course->arena,
                                       "it is not valid in LLVM " MIRLAB_LLVM_VERSION ": %.*s",
                                       STR_ARG(str_trim(step.fault.detail)))};
  diags_free(&diags);
  arena_free(&scratch);
  return step;
}

// False if the pass has no row for the function: the IR translator has none if all goes well.
static bool judge_step(const Judging *judging, Course *course, uint32_t place, Step *step) {
  const Stages *stages = judging->stages;
  const Stage *to = &stages->items[place];
  const FunctionText *after = stage_text(to, course->name);
  if (place == stages->end)
    *step = step_of_death(&to->run.fault);
  else if (!after)
    *step = (Step){.outcome = STEP_UNDECIDED, .reason = STR("the output lacks the function")};
  else if (function_text_has(after, "failedISel"))
    *step = (Step){.outcome = STEP_FELL_BACK,
                   .reason = fallback_reason(judging, course->name, &course->arena)};
  else if (place == stages->start)
    return false;
  else if (function_texts_agree(stage_text(to - 1, course->name), after))
    *step = (Step){.outcome = STEP_UNCHANGED};
  else
    *step = compare(judging, place, course);
  return true;
}

static void judge_course(void *context, size_t index, unsigned worker) {
  Judging *judging = context;
  const Program *program = judging->program;
  const Stages *stages = judging->stages;
  Course *course = judging->by_size.items[index];
  course->sessions = &program->validation->sessions[worker];
  for (uint32_t place = stages->start;
       place <= MIN(stages->end, program->last) && !interrupts_pending(); place++) {
    Step step;
    if (!judge_step(judging, course, place, &step))
      continue;
    step.pass = place;
    vec_push(&course->arena, &course->steps, step);
    if (step.outcome == STEP_FAILED || step.outcome == STEP_FELL_BACK ||
        !stage_text(&stages->items[place], course->name))
      break;
  }
  judging->done++;
}

static int larger_first(const void *left, const void *right) {
  return COMPARE((*(Course *const *)right)->size, (*(Course *const *)left)->size);
}

// A pass may add functions to the IR, so they are those of the first stage, if there is one.
static void list_courses(Judging *judging, Arena *arena) {
  const Program *program = judging->program;
  const Stages *stages = judging->stages;
  Map left_out = {0};
  for (uint32_t i = 0; i < program->functions.count; i++) {
    Str name = program->functions.items[i].text.name;
    if (!stages->is_kept[i])
      map_slot(arena, &left_out, name);
    else if (stages->end == stages->start)
      vec_push(arena, &judging->courses, (Course){.name = name});
  }
  vec_each (function, &stages->items[stages->start].text.functions)
    if (!map_find(&left_out, function->name))
      vec_push(arena, &judging->courses, (Course){function->name, .size = function->document.size});
  vec_each (course, &judging->courses)
    vec_push(arena, &judging->by_size, course);
  vec_sort(&judging->by_size, larger_first);
}

static uint32_t find_pass(const Pipeline *pipeline, const PipelinePass *pass) {
  uint32_t place = 0;
  while (place < pipeline->count && !(str_equal(pipeline->items[place].name, pass->name) &&
                                      pipeline->items[place].repeat == pass->repeat))
    place++;
  return place;
}

uint32_t step_place(const Program *program, const Step *step) {
  return find_pass(&program->pipeline, &program->validation->passes.items[step->pass]);
}

bool steps_judge(Program *program, const Stages *stages) {
  Validation *validation = program->validation;
  Arena scratch = {0}, *arena = &validation->arena;
  Judging judging = {program, .stages = stages};
  list_courses(&judging, &scratch);
  parallel_for(validation->jobs, judging.courses.count, judge_course, &judging);
  vec_each (pass, &program->pipeline)
    if (find_pass(&validation->passes, pass) == validation->passes.count)
      vec_push(arena, &validation->passes, *pass);
  vec_each (course, &judging.courses) {
    Str name = str_copy(arena, course->name);
    vec_each (step, &course->steps)
      vec_push(arena, &validation->steps,
               (Step){program->path, name,
                      find_pass(&validation->passes, &program->pipeline.items[step->pass]),
                      step->outcome, str_copy(arena, step->reason),
                      .fault = fault_copy(&step->fault, arena),
                      .sites = str_copy(arena, step->sites)});
    arena_free(&course->arena);
  }
  arena_free(&scratch);
  return program_goes_on(program);
}
