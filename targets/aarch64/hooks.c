#include "targets/aarch64/hooks.h"

#include "mirparse/parser.h"
#include "mirparse/schema_keys.h"

static const Key INFO_KEYS[] = {
    IF_PRESENT("hasRedZone", KEY_BOOL),
    IF_PRESENT("stackSizeZPR", KEY_UNSIGNED_64),
    IF_PRESENT("stackSizePPR", KEY_UNSIGNED_64),
    OTHER_VERSION("stackSizeSVE"),
    IF_PRESENT("hasStackFrame", KEY_BOOL),
    IF_PRESENT("hasStreamingModeChanges", KEY_BOOL),
    END,
};

static bool note_missing_red_zone(Parser *parser) {
  Function *function = parser->function;
  if (!parser->options->as_llc || !function_has_attribute(function, "noredzone", NULL))
    return true;
  const Field *read = field_find(&function->header, "machineFunctionInfo");
  Field info = read ? *read : (Field){.key = STR("machineFunctionInfo")};
  if (!field_find(read, "hasRedZone"))
    field_set(&function->arena, &info, field_scalar("hasRedZone", STR("false")));
  field_set(&function->arena, &function->header, info);
  return true;
}

const TargetHooks aarch64_hooks = {INFO_KEYS, .finish_reading = note_missing_red_zone,
                                   .rule_functions = AARCH64_RULE_FUNCTIONS};
