// Parses one YAML document into a function, finding errors in the same order as LLVM.
#include "mirparse/parser.h"

#include "mir/target_hooks.h"
#include "mirparse/schema.h"
#include "mirparse/spellings.h"

// Numbers up to a document's size over this are looked up in an array.
enum { BYTES_FOR_A_NUMBER = 4 };

// A function's attribute wins over -mcpu, and -mattr goes after its features.
static void choose_subtarget(Function *function) {
  const Module *module = function->module;
  Str attributes = function->ir ? function->ir->attributes : STR(""), own = {0};
  if (!ir_find_attribute(&module->ir, attributes, "target-cpu", &function->cpu))
    function->cpu = module->cpu;
  ir_find_attribute(&module->ir, attributes, "target-features", &own);
  function->features = own.size ? own : module->features;
  if (own.size && module->features.size)
    function->features =
        str_format(&function->arena, "%.*s,%.*s", STR_ARG(own), STR_ARG(module->features));
  function->target = target_for_cpu(module->target, function->cpu, function->features);
}

static bool find_ir(Parser *parser) {
  Function *function = parser->function;
  const IrModule *ir = &parser->module->ir;
  if (!ir->indent)
    return true;
  function->ir = ir_find_global(ir, ir_quote(parser->scratch, function->name));
  if (!function->ir) // one that the IR only numbers
    function->ir = ir_find_global(ir, function->name);
  return (function->ir && function->ir->kind >= IR_DECLARATION) ||
         fail_at(parser, function_offset(parser),
                 "function '%.*s' isn't defined in the provided LLVM IR", STR_ARG(function->name));
}

static bool fail_on_register(Parser *parser, Reg reg, const char *problem) {
  const VReg *vreg = function_vreg(parser->function, reg);
  const Operand *mention = vreg->defs ? vreg->defs : vreg->uses;
  bool is_placed = mention && !parser->options->as_llc;
  return fail_at(parser, is_placed ? mention->offset_in_source : function_offset(parser),
                 "%s virtual register %s in function '%.*s'", problem,
                 function_reg_name(parser->function, parser->scratch, reg) + 1,
                 STR_ARG(parser->function->name));
}

static bool check_registers(Parser *parser) {
  Function *function = parser->function;
  uint32_t next_number = 0;
  for (uint32_t i = 0; i < function->vregs.count; i++) {
    const VReg *vreg = &function->vregs.items[i];
    RegClass reg_class = vreg->reg_class;
    // The verifier has a better message for a register that is only used.
    bool is_left_to_verifier = vreg->uses && !vreg->defs && !parser->options->as_llc;
    if (reg_class == REG_CLASS_NONE && !parser->is_declared_generic.items[i] &&
        !is_left_to_verifier)
      return fail_on_register(parser, reg_virtual(i), "Cannot determine class/bank of");
    if (reg_class != REG_CLASS_NONE && !target_class_is_allocatable(parser->target, reg_class))
      return fail_on_register(parser, reg_virtual(i),
                              str_format(parser->scratch,
                                         "Cannot use non-allocatable class '%s' for",
                                         target_class_llvm_name(parser->target, reg_class).data)
                                  .data);
    if (vreg->number_in_source < INT32_MAX)
      next_number = MAX(next_number, vreg->number_in_source + 1);
  }
  function->new_number_shift = next_number - MIN(next_number, function->vregs.count);
  return true;
}

// A property holds if the code has it, unless the header denies it. The header cannot claim one
// that the code lacks.
static bool settle_property(Parser *parser, const char *key, bool holds, const char *conflict,
                            bool *property) {
  const Field *stated = field_find(&parser->function->header, key);
  *property = stated ? str_is(stated->text, "true") : holds;
  // llc prints what is left of a function that GlobalISel gave up on, with stale properties.
  bool may_be_stale = parser->function->failed_isel && !parser->options->as_llc;
  return holds || !*property || may_be_stale ||
         fail_at(parser, parser->options->as_llc ? NO_OFFSET : stated->offset,
                 "%.*s has explicit property %s", STR_ARG(parser->function->name), conflict);
}

static bool settle_properties(Parser *parser) {
  Function *function = parser->function;
  bool is_ssa = function_has_single_defs(function);
  const Field *fake_uses = field_find(&function->header, "hasFakeUses");
  function->has_fake_uses = fake_uses ? str_is(fake_uses->text, "true") : parser->saw_fake_use;
  // Selection may define a subregister and leave the function marked as SSA.
  bool has_stale_ssa = !is_ssa && function->selected && !parser->options->as_llc;
  if (has_stale_ssa)
    function->is_ssa = false;
  return settle_property(parser, "noPhis", !parser->saw_phi, "NoPhi, but contains at least one PHI",
                         &function->no_phis) &&
         (has_stale_ssa || settle_property(parser, "isSSA", is_ssa, "IsSSA, but is not valid SSA",
                                           &function->is_ssa)) &&
         settle_property(parser, "noVRegs", !function->vregs.count,
                         "NoVRegs, but contains virtual registers", &function->no_vregs) &&
         (function->has_fake_uses || !parser->saw_fake_use ||
          fail_at(parser, function_offset(parser),
                  "%.*s has explicit property hasFakeUses=false, but contains fake uses",
                  STR_ARG(function->name)));
}

static bool parse_body(Parser *parser, Str body) {
  const Field *other = field_find(&parser->function->header, "body");
  if (other && (other->text.size || other->count))
    return fail_at(parser, other->offset, "the body must be a literal block: write 'body: |'");
  bool has_labels = parse_block_labels(parser, body);
  if (has_labels && parse_frame(parser) && parse_jump_tables(parser) && parse_blocks(parser))
    return true;
  prefer_shape_error(parser, body, !has_labels);
  return false;
}

static bool parse_document(Parser *parser, const YamlDocument *document) {
  Function *function = parser->function;
  const Field *name = field_find(&function->header, "name");
  function->name = str_copy(parser->arena, name->text);
  function->offset_in_source = name->offset;
  for (size_t i = 0; i < COUNT_OF(FUNCTION_FLAGS); i++)
    *flag_at(function, &FUNCTION_FLAGS[i]) =
        field_is_true(&function->header, FUNCTION_FLAGS[i].word);
  if (!find_ir(parser))
    return false;
  choose_subtarget(function);
  parser->target = function->target;
  bool (*finish)(Parser *) = target_hooks(parser->target)->finish_reading;
  if (!parse_register_info(parser, document) || !parse_constants(parser) ||
      !parse_own_metadata(parser, field_find(&function->header, "machineMetadataNodes")) ||
      !parse_body(parser, document->body) || !check_registers(parser) ||
      (finish && !finish(parser)) || !settle_properties(parser) || !parse_call_sites(parser))
    return false;
  return true;
}

static bool read_header(Parser *parser, Str text, YamlDocument *document, Diags *diags) {
  const ReadOptions *options = parser->options;
  const Source *source = options->yaml_source ? options->yaml_source : parser->module->source;
  SchemaCheck check = {source, parser->target, parser->arena, diags, options->as_llc, false};
  if (!yaml_read(document, source, text, parser->arena, parser->scratch, diags) ||
      !schema_check(&check, &FUNCTION_SCHEMA, &document->root))
    return false;
  parser->function->header = document->root;
  if (check.saw_other_version)
    parser->function->dialect |= DIALECT_HEADER;
  return true;
}

Function *parse_function(const Module *module, const ReadOptions *options, Str text, Arena *scratch,
                         GlobalUses *global_uses, Diags *diags) {
  Function *function = function_new(module->target, STR(""));
  function->module = module;
  Parser parser = {.function = function,
                   .target = module->target,
                   .module = module,
                   .options = options,
                   .arena = &function->arena,
                   .scratch = scratch,
                   .dense_limit = text.size / BYTES_FOR_A_NUMBER,
                   .global_uses = global_uses};
  YamlDocument document = {0};
  if (!read_header(&parser, text, &document, diags) || parse_document(&parser, &document))
    return function;
  uint32_t offset = parser.error_offset;
  if (offset != NO_OFFSET)
    offset = MIN(offset, (uint32_t)module->source->text.size);
  diag_error(diags, (Location){module->source, offset}, "%.*s", STR_ARG(parser.error));
  if (parser.note.size)
    diag_note(diags, (Location){module->source, NO_OFFSET}, "%s", parser.note.data);
  return function;
}

Function *empty_function(const Module *module, const IrGlobal *ir) {
  Function *function = function_new(module->target, STR(""));
  function->module = module;
  function->ir = ir;
  function->name = str_copy(&function->arena, ir_unquote(&function->arena, ir->name));
  choose_subtarget(function);
  field_set(
      &function->arena, &function->header,
      field_of_number(&function->arena, "alignment", target_function_alignment(function->target)));
  return function;
}
