// How to write a table of keys, here or for a target's machineFunctionInfo.
#pragma once

#include "mirparse/schema.h"

extern const Key A_STRING; // as the item of a list

// clang-format off
#define NAME(literal) {literal, sizeof(literal) - 1}
#define END {.type = KEY_ANY}
#define FLAG(name) {NAME(name), KEY_BOOL, .fallback = "false"}
#define TRUE_FLAG(name) {NAME(name), KEY_BOOL, .fallback = "true"}
#define NUMBER(name, type) {NAME(name), type, .fallback = "0"}
#define STRING(name) {NAME(name), KEY_STRING, .fallback = ""}
#define REQUIRED(name, type) {NAME(name), type, .flags = KEY_REQUIRED}
#define IF_PRESENT(name, type) {NAME(name), type, .flags = KEY_IF_PRESENT}
#define CHOICE(name, first, others) \
  {NAME(name), KEY_CHOICE, .fallback = first, .choices = " " first " " others " "}
#define LIST(name, key_flags, item) {NAME(name), KEY_LIST, key_flags, .inner = &(item)}
#define MAP(name, key_flags, keys) {NAME(name), KEY_MAP, key_flags, .inner = (keys)}
#define OTHER_VERSION(name) {NAME(name), KEY_ANY, .flags = KEY_OTHER_VERSION | KEY_IF_PRESENT}
