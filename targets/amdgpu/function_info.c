// The keys of machineFunctionInfo, and what is checked and changed once a function is read.
#include "mirparse/parser.h"
#include "mirparse/schema_keys.h"
#include "targets/amdgpu/hooks.h"

// clang-format off
static const Key ARGUMENT_KEYS[] = {
    IF_PRESENT("reg", KEY_STRING), IF_PRESENT("offset", KEY_UNSIGNED),
    IF_PRESENT("mask", KEY_UNSIGNED),
    END,
};

#define ARGUMENT(name) MAP(name, KEY_FLOW | KEY_IF_PRESENT, ARGUMENT_KEYS)
static const Key ARGUMENT_INFO_KEYS[] = {
    ARGUMENT("privateSegmentBuffer"), ARGUMENT("dispatchPtr"), ARGUMENT("queuePtr"),
    ARGUMENT("kernargSegmentPtr"), ARGUMENT("dispatchID"), ARGUMENT("flatScratchInit"),
    ARGUMENT("privateSegmentSize"), ARGUMENT("firstKernArgPreloadReg"), ARGUMENT("workGroupIDX"),
    ARGUMENT("workGroupIDY"), ARGUMENT("workGroupIDZ"), ARGUMENT("workGroupInfo"),
    ARGUMENT("LDSKernelId"), ARGUMENT("privateSegmentWaveByteOffset"), ARGUMENT("implicitArgPtr"),
    ARGUMENT("implicitBufferPtr"), ARGUMENT("workItemIDX"), ARGUMENT("workItemIDY"),
    ARGUMENT("workItemIDZ"),
    END,
};

static const Key MODE_KEYS[] = {
    TRUE_FLAG("ieee"), TRUE_FLAG("dx10-clamp"), TRUE_FLAG("fp32-input-denormals"),
    TRUE_FLAG("fp32-output-denormals"), TRUE_FLAG("fp64-fp16-input-denormals"),
    TRUE_FLAG("fp64-fp16-output-denormals"),
    END,
};

const Key AMDGPU_INFO_KEYS[] = {
    NUMBER("explicitKernArgSize", KEY_UNSIGNED_64),
    {NAME("maxKernArgAlign"), KEY_POWER_OF_TWO, KEY_ALWAYS, .fallback = "1"},
    NUMBER("ldsSize", KEY_UNSIGNED), NUMBER("gdsSize", KEY_UNSIGNED),
    {NAME("dynLDSAlign"), KEY_POWER_OF_TWO, .fallback = "1"},
    FLAG("isEntryFunction"), FLAG("isChainFunction"), FLAG("noSignedZerosFPMath"),
    FLAG("memoryBound"), FLAG("waveLimiter"), FLAG("hasSpilledSGPRs"), FLAG("hasSpilledVGPRs"),
    NUMBER("numWaveDispatchSGPRs", KEY_UNSIGNED), NUMBER("numWaveDispatchVGPRs", KEY_UNSIGNED),
    {NAME("scratchRSrcReg"), KEY_STRING, .fallback = "$private_rsrc_reg"},
    {NAME("frameOffsetReg"), KEY_STRING, .fallback = "$fp_reg"},
    {NAME("stackPtrOffsetReg"), KEY_STRING, .fallback = "$sp_reg"},
    NUMBER("bytesInStackArgArea", KEY_UNSIGNED), TRUE_FLAG("returnsVoid"),
    MAP("argumentInfo", KEY_IF_PRESENT, ARGUMENT_INFO_KEYS),
    NUMBER("psInputAddr", KEY_UNSIGNED), NUMBER("psInputEnable", KEY_UNSIGNED),
    {NAME("maxMemoryClusterDWords"), KEY_UNSIGNED, .fallback = "8"},
    MAP("mode", 0, MODE_KEYS), NUMBER("highBitsOf32BitAddress", KEY_UNSIGNED),
    NUMBER("occupancy", KEY_UNSIGNED), LIST("spillPhysVGPRs", KEY_IF_NOT_EMPTY, A_STRING),
    LIST("wwmReservedRegs", KEY_IF_NOT_EMPTY, A_STRING), IF_PRESENT("scavengeFI", KEY_FRAME_INDEX),
    STRING("vgprForAGPRCopy"), STRING("sgprForEXECCopy"), STRING("longBranchReservedReg"),
    FLAG("hasInitWholeWave"), NUMBER("dynamicVGPRBlockSize", KEY_UNSIGNED),
    NUMBER("scratchReservedForDynamicVGPRs", KEY_UNSIGNED),
    NUMBER("numKernargPreloadSGPRs", KEY_UNSIGNED), FLAG("isWholeWaveFunction"),
    END,
};
// clang-format on

// A key that names a register.
typedef struct RegisterKey {
  char key[32];
  char reg_class[12];   // empty if any register will do
  char placeholder[20]; // what it holds until a register is chosen
} RegisterKey;

static const RegisterKey FRAME_REGISTERS[] = {
    {"vgprForAGPRCopy", "", ""},
    {"sgprForEXECCopy", "", ""},
    {"longBranchReservedReg", "", ""},
    {"scratchRSrcReg", "sgpr_128", "$private_rsrc_reg"},
    {"frameOffsetReg", "sgpr_32", "$fp_reg"},
    {"stackPtrOffsetReg", "sgpr_32", "$sp_reg"},
};

static const char *argument_class(Str key) {
  if (str_is(key, "privateSegmentBuffer"))
    return "sgpr_128";
  if (str_starts_with(key, "workItemID"))
    return "vgpr_32";
  bool is_pointer = str_ends_with(key, "Ptr") || str_is_among(key, "dispatchID flatScratchInit");
  return is_pointer ? "sreg_64" : "sgpr_32";
}

static bool parse_register_of_class(Parser *parser, const Field *field, const char *class_name,
                                    Reg *reg) {
  if (!parse_register_field(parser, field, PHYSICAL_REGISTER, reg))
    return false;
  RegClass reg_class = target_find_class(parser->target, str_from(class_name));
  return reg_class == REG_CLASS_NONE || target_class_contains(parser->target, reg_class, *reg) ||
         fail_at(parser, field->offset + field->is_quoted + (uint32_t)field->text.size,
                 "incorrect register class for field");
}

static bool parse_scavenging_slot(Parser *parser, const Field *field) {
  Str text = field->text;
  bool is_fixed = str_starts_with(text, "%fixed");
  str_cut(&text, '.');
  text = str_cut(&text, '.');
  uint64_t index;
  uint32_t count = is_fixed ? parser->function->fixed_stack.count : parser->function->stack.count;
  // llc prints the index from before it dropped the dead objects, and then cannot read it.
  return (str_to_u64(text, &index) && (index < count || !parser->options->as_llc)) ||
         fail_at(parser, field->offset + field->is_quoted + 1, "invalid %sframe index %.*s",
                 is_fixed ? "fixed " : "", STR_ARG(text));
}

static bool parse_register_list(Parser *parser, const Field *list, Regs *reserved) {
  each_field (item, list) {
    Reg reg;
    if (!parse_register_field(parser, item, PHYSICAL_REGISTER, &reg))
      return false;
    if (reserved && reg)
      vec_push(parser->arena, reserved, reg);
  }
  return true;
}

static bool parse_info(Parser *parser, const Field *info) {
  Regs *reserved = &parser->function->reserved_regs;
  const Field *slot = field_find(info, "scavengeFI"), *arguments = field_find(info, "argumentInfo");
  Reg reg;
  if (slot && !parse_scavenging_slot(parser, slot))
    return false;
  for (const RegisterKey *key = FRAME_REGISTERS; key < FRAME_REGISTERS + COUNT_OF(FRAME_REGISTERS);
       key++) {
    const Field *field = field_find(info, key->key);
    if (!field || str_is(field->text, key->placeholder))
      continue;
    if (!parse_register_of_class(parser, field, key->reg_class, &reg))
      return false;
    if (reg)
      vec_push(parser->arena, reserved, reg);
  }
  if (!parse_register_list(parser, field_find(info, "wwmReservedRegs"), reserved) ||
      !parse_register_list(parser, field_find(info, "spillPhysVGPRs"), NULL))
    return false;
  each_field (argument, arguments) {
    const Field *field = field_find(argument, "reg");
    if (!field && argument->kind == FIELD_MAP && !field_find(argument, "offset"))
      return fail_at(parser, argument->offset, "missing required key 'reg' or 'offset'");
    if (field && !parse_register_of_class(parser, field, argument_class(argument->key), &reg))
      return false;
  }
  return true;
}

// With 32 lanes, the instructions that implicitly use the condition mask use only its low half.
static void narrow_condition_mask(Function *function) {
  Reg wide, narrow;
  if (!target_find_reg(function->target, STR("vcc"), &wide) ||
      !target_find_reg(function->target, STR("vcc_lo"), &narrow))
    return;
  each_function_instr (instr, function) {
    if (opcode_is_inline_asm(instr->opcode) || instr->bundled_with_previous)
      continue;
    InstrDesc desc = target_instr(function->target, instr->opcode);
    for (uint32_t i = 0; i < instr->operand_count; i++) {
      const Operand *operand = &instr->operands[i];
      bool is_extra =
          desc.properties & DESC_VARIADIC ? operand_is_implicit(operand) : i >= desc.operand_count;
      if (is_extra && operand_is_reg(operand) && operand->reg == wide)
        instr_set_reg(instr, i, narrow);
    }
  }
}

bool amdgpu_finish_reading(Parser *parser) {
  if (target_has_feature(parser->target, "wavefrontsize32"))
    narrow_condition_mask(parser->function);
  const Field *info = field_find(&parser->function->header, "machineFunctionInfo");
  return !info || parse_info(parser, info);
}
