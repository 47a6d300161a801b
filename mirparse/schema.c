#include "mirparse/schema_keys.h"

// clang-format off
#define ITEM(variable, key_flags, ...) \
  static const Key variable##_KEYS[] = {__VA_ARGS__, END}; \
  static const Key variable = MAP("", key_flags, variable##_KEYS)

#define STACK_ID CHOICE("stack-id", "default", \
    "sgpr-spill scalable-vector scalable-predicate-vector wasm-local noalloc")
#define CALLEE_SAVED STRING("callee-saved-register"), TRUE_FLAG("callee-saved-restored")
#define DEBUG_INFO \
    STRING("debug-info-variable"), STRING("debug-info-expression"), STRING("debug-info-location")

const Key A_STRING = STRING("");
static const Key A_NUMBER = NUMBER("", KEY_UNSIGNED_64);

ITEM(REGISTER, KEY_FLOW,
    REQUIRED("id", KEY_UNSIGNED), REQUIRED("class", KEY_STRING), STRING("preferred-register"),
    LIST("flags", KEY_FLOW, A_STRING));
ITEM(LIVE_IN, KEY_FLOW, REQUIRED("reg", KEY_STRING), STRING("virtual-reg"));
ITEM(POINT, 0, REQUIRED("point", KEY_STRING), LIST("registers", 0, A_STRING));
ITEM(FIXED_OBJECT, KEY_FLOW,
    REQUIRED("id", KEY_UNSIGNED), CHOICE("type", "default", "spill-slot"),
    NUMBER("offset", KEY_SIGNED_64), NUMBER("size", KEY_UNSIGNED_64),
    NUMBER("alignment", KEY_ALIGNMENT), STACK_ID,
    {NAME("isImmutable"), KEY_BOOL, .fallback = "false", .unless_type = "spill-slot"},
    {NAME("isAliased"), KEY_BOOL, .fallback = "false", .unless_type = "spill-slot"},
    CALLEE_SAVED, DEBUG_INFO);
ITEM(STACK_OBJECT, KEY_FLOW,
    REQUIRED("id", KEY_UNSIGNED), STRING("name"),
    CHOICE("type", "default", "spill-slot variable-sized"), NUMBER("offset", KEY_SIGNED_64),
    {NAME("size"), KEY_UNSIGNED_64, KEY_REQUIRED, .unless_type = "variable-sized"},
    NUMBER("alignment", KEY_ALIGNMENT), STACK_ID, CALLEE_SAVED,
    IF_PRESENT("local-offset", KEY_SIGNED_64), DEBUG_INFO);
ITEM(ENTRY_VALUE, KEY_FLOW,
    REQUIRED("entry-value-register", KEY_STRING), REQUIRED("debug-info-variable", KEY_STRING),
    REQUIRED("debug-info-expression", KEY_STRING), REQUIRED("debug-info-location", KEY_STRING));
ITEM(CALL_ARGUMENT, KEY_FLOW, REQUIRED("arg", KEY_UNSIGNED), REQUIRED("reg", KEY_STRING));
ITEM(CALL_SITE, KEY_FLOW,
    REQUIRED("bb", KEY_UNSIGNED), REQUIRED("offset", KEY_UNSIGNED),
    LIST("fwdArgRegs", 0, CALL_ARGUMENT),
    LIST("calleeTypeIds", KEY_FLOW | KEY_IF_NOT_EMPTY, A_NUMBER));
ITEM(SUBSTITUTION, KEY_FLOW,
    REQUIRED("srcinst", KEY_UNSIGNED), REQUIRED("srcop", KEY_UNSIGNED),
    REQUIRED("dstinst", KEY_UNSIGNED), REQUIRED("dstop", KEY_UNSIGNED),
    REQUIRED("subreg", KEY_UNSIGNED));
ITEM(CONSTANT, 0,
    REQUIRED("id", KEY_UNSIGNED), STRING("value"), NUMBER("alignment", KEY_ALIGNMENT),
    FLAG("isTargetSpecific"));
ITEM(JUMP_TABLE_ENTRY, 0, REQUIRED("id", KEY_UNSIGNED), LIST("blocks", KEY_FLOW, A_STRING));
ITEM(CALLED_GLOBAL, 0,
    REQUIRED("bb", KEY_UNSIGNED), REQUIRED("offset", KEY_UNSIGNED), REQUIRED("callee", KEY_STRING),
    REQUIRED("flags", KEY_UNSIGNED));

static const Key JUMP_TABLE_KEYS[] = {
    {NAME("kind"), KEY_CHOICE, KEY_REQUIRED,
     .choices = " block-address gp-rel64-block-address gp-rel32-block-address label-difference32"
                " label-difference64 inline custom32 "},
    LIST("entries", 0, JUMP_TABLE_ENTRY),
    END,
};

static const Key FRAME_KEYS[] = {
    FLAG("isFrameAddressTaken"), FLAG("isReturnAddressTaken"), FLAG("hasStackMap"),
    FLAG("hasPatchPoint"), NUMBER("stackSize", KEY_UNSIGNED_64),
    NUMBER("offsetAdjustment", KEY_SIGNED), NUMBER("maxAlignment", KEY_UNSIGNED),
    FLAG("adjustsStack"), FLAG("hasCalls"), OTHER_VERSION("framePointerPolicy"),
    STRING("stackProtector"), STRING("functionContext"),
    {NAME("maxCallFrameSize"), KEY_UNSIGNED, .fallback = "4294967295"},
    NUMBER("cvBytesOfCalleeSavedRegisters", KEY_UNSIGNED), FLAG("hasOpaqueSPAdjustment"),
    FLAG("hasVAStart"), FLAG("hasMustTailInVarArgFunc"), FLAG("hasTailCall"),
    FLAG("isCalleeSavedInfoValid"), NUMBER("localFrameSize", KEY_UNSIGNED),
    LIST("savePoint", KEY_IF_NOT_EMPTY | KEY_ONCE_SCALAR, POINT),
    LIST("restorePoint", KEY_IF_NOT_EMPTY | KEY_ONCE_SCALAR, POINT),
    END,
};

static const Key FUNCTION_KEYS[] = {
    REQUIRED("name", KEY_STRING), NUMBER("alignment", KEY_ALIGNMENT), FLAG("exposesReturnsTwice"),
    FLAG("legalized"), FLAG("regBankSelected"), FLAG("selected"), FLAG("failedISel"),
    FLAG("tracksRegLiveness"), FLAG("hasWinCFI"),
    IF_PRESENT("noPhis", KEY_BOOL), IF_PRESENT("isSSA", KEY_BOOL), IF_PRESENT("noVRegs", KEY_BOOL),
    IF_PRESENT("hasFakeUses", KEY_BOOL),
    FLAG("callsEHReturn"), FLAG("callsUnwindInit"), OTHER_VERSION("hasEHCatchret"),
    FLAG("hasEHContTarget"), FLAG("hasEHScopes"), FLAG("hasEHFunclets"), FLAG("isOutlined"),
    FLAG("debugInstrRef"), FLAG("failsVerification"), FLAG("tracksDebugUserValues"),
    LIST("registers", 0, REGISTER), LIST("liveins", 0, LIVE_IN),
    LIST("calleeSavedRegisters", KEY_FLOW | KEY_IF_PRESENT, A_STRING),
    MAP("frameInfo", 0, FRAME_KEYS), LIST("fixedStack", 0, FIXED_OBJECT),
    LIST("stack", 0, STACK_OBJECT), LIST("entry_values", 0, ENTRY_VALUE),
    LIST("callSites", 0, CALL_SITE), LIST("debugValueSubstitutions", 0, SUBSTITUTION),
    LIST("constants", 0, CONSTANT),
    {NAME("machineFunctionInfo"), KEY_TARGET_INFO, .flags = KEY_ALWAYS},
    MAP("jumpTable", KEY_IF_PRESENT, JUMP_TABLE_KEYS),
    LIST("machineMetadataNodes", KEY_IF_NOT_EMPTY, A_STRING),
    LIST("calledGlobals", KEY_IF_NOT_EMPTY, CALLED_GLOBAL), OTHER_VERSION("prefetch-targets"),
    IF_PRESENT("body", KEY_ANY),
    END,
};

const Key FUNCTION_SCHEMA = MAP("", 0, FUNCTION_KEYS);
// clang-format on

const Key *schema_find_key(const Key *keys, Str name) {
  for (const Key *key = keys; key && key->name.size; key++)
    if (str_equal(key->name, name))
      return key;
  return NULL;
}
