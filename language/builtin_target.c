// Functions that query the target hooks, or properties of the whole function.
#include "base/limits.h"
#include "language/builtin.h"
#include "mir/module.h"

static Worklist *worklist_of(const Call *call) { return call->evaluation->worklist; }
static const TargetAnswers *answers_of(const Call *call) { return worklist_of(call)->answers; }
static const Function *function_of(const Call *call) { return worklist_of(call)->function; }
static Type first_type(const Call *call) { return call->arguments[0].type; }

static Datum is_at_least(const Call *call) {
  Type types[RULE_MAX_ARGUMENTS] = {0};
  for (uint32_t i = 1; i < call->expr->argument_count; i++)
    types[i - 1] = call->arguments[i].type;
  Legality legality =
      answers_legality(answers_of(call), function_of(call), call->arguments[0].opcode, types,
                       call->expr->argument_count - 1);
  return datum_truth((int)legality >= call_variant(call));
}

static Datum allowed(const Call *call) {
  return answers_of(call)->after_legalizer ? is_at_least(call) : datum_truth(true);
}
static Datum constant_allowed(const Call *call) {
  return datum_truth(answers_allow_constant(answers_of(call), function_of(call), first_type(call)));
}
static Datum target_has(const Call *call) {
  return datum_truth(
      answers_condition_holds(answers_of(call), function_of(call), call->expr->arguments[0]->text));
}
// A proof has no module, and covers these as flags of the matched instructions.
static Datum granted_flags(const Call *call) {
  const Module *module = worklist_of(call) ? function_of(call)->module : NULL;
  return (Datum){.term = flags_term(module ? module->granted_flags : 0)};
}
static Datum before_legalizer(const Call *call) {
  return datum_truth(!answers_of(call)->after_legalizer);
}
static Datum optimizes_size(const Call *call) {
  return datum_truth(worklist_optimizes_size(worklist_of(call)));
}
static Datum minimizes_size(const Call *call) {
  return datum_truth(worklist_minimizes_size(worklist_of(call)));
}
static Datum big_endian(const Call *call) {
  return datum_truth(function_is_big_endian(function_of(call)));
}
static Datum non_integral(const Call *call) {
  return datum_truth(
      function_is_non_integral_space(function_of(call), first_type(call).address_space));
}
static Datum true_value(const Call *call) {
  return datum_number(answers_true_value(answers_of(call), type_is_vector(first_type(call))));
}
static Datum shift_amount_type(const Call *call) {
  return (Datum){
      .type = answers_shift_amount_type(answers_of(call), function_of(call), first_type(call))};
}

static bool is_access(const Instr *instr) {
  return instr->opcode == G_STORE || instr_is_load(instr);
}

static bool takes_offset(const Call *call, Type accessed, Type pointer, uint32_t argument) {
  Int offset = term_int(call->arguments[argument].term);
  return int_signed_bits(offset) <= INT_WORD_BITS &&
         answers_offset_is_legal(answers_of(call), function_of(call), accessed, pointer,
                                 int_to_i64(offset));
}

static bool loses_offset(const Call *call, Type accessed, Type pointer) {
  return takes_offset(call, accessed, pointer, 1) && !takes_offset(call, accessed, pointer, 2);
}

static Datum first_access_loses_offset(const Call *call) {
  Register address = call->arguments[0].value;
  if (!worklist_may_walk_uses(worklist_of(call), address.reg))
    return call_failure(call);
  each_use (use, function_of(call), address.reg)
    if (is_access(use->parent))
      return datum_truth(loses_offset(call, instr_type(use->parent, 0), address.type));
  return datum_truth(false);
}

static const Instr *user_past_pointer_casts(const Worklist *worklist, const Instr *user) {
  for (unsigned step = 0; step < LIMIT_NESTING; step++) {
    if ((user->opcode != G_PTRTOINT && user->opcode != G_INTTOPTR) ||
        function_use_count(worklist->function, instr_reg(user, 0)) != 1)
      break;
    user = worklist_only_user(worklist, instr_reg(user, 0));
  }
  return user;
}

static Datum any_access_loses_offset(const Call *call) {
  Reg address = call->arguments[0].value.reg;
  if (!worklist_may_walk_uses(worklist_of(call), address))
    return call_failure(call);
  each_use (use, function_of(call), address) {
    const Instr *user = user_past_pointer_casts(worklist_of(call), use->parent);
    if (is_access(user) && user->memory_count &&
        loses_offset(call, user->memory[0]->type, instr_type(user, 1)))
      return datum_truth(true);
  }
  return datum_truth(false);
}

static Datum ask(const Call *call) {
  Type second = call->expr->argument_count > 1 ? call->arguments[1].type : NO_TYPE;
  return datum_truth(answers_say(answers_of(call), function_of(call), call_variant(call),
                                 first_type(call), second));
}

#define QUESTION_1(name, constant) BUILTIN(name "(T)", "t", TRUTH, NOTHING, ask, ASKED, constant),
#define QUESTION_2(name, constant)                                                                 \
  BUILTIN(name "(T, U)", "tt", TRUTH, NOTHING, ask, ASKED, constant),
#define QUESTION(constant, name, type_count) QUESTION_##type_count(name, ASK_##constant)
#define ASKED "the target's answer: see docs/passes.md"

const Builtin TARGET_BUILTINS[] = {
    BUILTIN("allowed(OPCODE, T...)", "ot+", TRUTH, NOTHING, allowed,
            "it is legal, or the legalizer has yet to run", LEGALITY_LEGAL),
    BUILTIN("legal(OPCODE, T...)", "ot+", TRUTH, NOTHING, is_at_least,
            "the opcode is legal with these types, one for each type index", LEGALITY_LEGAL),
    BUILTIN("legal_or_custom(OPCODE, T...)", "ot+", TRUTH, NOTHING, is_at_least,
            "it is legal, or the target has its own way to make it so", LEGALITY_CUSTOM),
    HINT("constant_allowed(T)", "t", TRUTH, constant_allowed,
         "a constant or splat of T is allowed"),
    HINT("target_has(FEATURE)", "w", TRUTH, target_has,
         "a subtarget feature, or another condition of docs/passes.md, holds"),
    PURE("granted_flags", "", BITS, granted_flags,
         "those that every instruction counts as having: contract, under -fp-contract=fast"),
    HINT("before_legalizer", "", TRUTH, before_legalizer, "the pass runs before the legalizer"),
    HINT("optimizes_size", "", TRUTH, optimizes_size, "the function is optsize or minsize"),
    HINT("minimizes_size", "", TRUTH, minimizes_size, "the function is minsize"),
    BUILTIN("big_endian", "", TRUTH, BYTE_ORDER, big_endian, "the function's byte order", 0),
    HINT("non_integral(T)", "t", TRUTH, non_integral, "such a pointer has no stable integer value"),
    BUILTIN("true_value(T)", "t", NUMBER, TRUE_VALUE, true_value,
            "what a comparison with a result of type T gives for true: 1 or -1", 0),
    BUILTIN("shift_amount_type(T)", "t", TYPE, SOME_TYPE, shift_amount_type,
            "the type that the target likes for shifting a T", 0),
    HINT("any_access_loses_offset(%p, OLD, NEW)", "vbb", TRUTH, any_access_loses_offset,
         "a load or store that reads %p could add OLD to an address at no cost, but not NEW"),
    HINT("first_access_loses_offset(%p, OLD, NEW)", "vbb", TRUTH, first_access_loses_offset,
         "the same of the first one, judged by its register's type"),
    TARGET_QUESTIONS(QUESTION){0},
};
