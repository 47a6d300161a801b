// Registers, subregister indices, classes and banks of a compiled target description.
#include "mir/target_blob.h"

#define ABSENT UINT32_MAX

static const RegRecord *reg_record(const Target *target, Reg reg) {
  const Description *blob = description_of(target);
  return (const RegRecord *)blob_items(blob, blob->regs) + reg;
}
static const ClassRecord *class_record(const Target *target, RegClass reg_class) {
  const Description *blob = description_of(target);
  return (const ClassRecord *)blob_items(blob, blob->classes) + reg_class;
}
static const BankRecord *bank_record(const Target *target, RegBank bank) {
  const Description *blob = description_of(target);
  return (const BankRecord *)blob_items(blob, blob->banks) + bank;
}
static uint32_t fact(const Target *target, Fact kind, uint32_t subject) {
  return blob_words(description_of(target), target->facts[kind])[subject];
}
static RegList list_of(const Target *target, ListRef list, uint32_t base) {
  return blob_regs(description_of(target), list, base);
}
static uint64_t lane_mask(Lanes lanes) { return (uint64_t)lanes.high << 32 | lanes.low; }

// An item of a table that may be shorter than its domain; 0 beyond its end.
static uint32_t item_or_zero(const Target *target, ListRef list, uint32_t index) {
  RegList items = list_of(target, list, 0);
  return index < items.count ? items.offsets[index] : 0;
}

static uint32_t position_of(RegList list, uint32_t item) {
  for (uint32_t i = 0; i < list.count; i++)
    if (reg_list_at(list, i) == item)
      return i;
  return ABSENT;
}

uint32_t target_reg_count(const Target *target) { return description_of(target)->reg_count; }
uint32_t target_reg_set_words(const Target *target) { return (target_reg_count(target) + 31) / 32; }

bool target_find_reg(const Target *target, Str name, Reg *reg) {
  uint32_t number = target_look_up(target, NAMES_REG, name, ABSENT);
  if (number != ABSENT)
    *reg = number;
  return number != ABSENT;
}
Str target_reg_name(const Target *target, Reg reg) {
  return target_name_at(target, NAMES_REG, reg);
}

RegList target_reg_units(const Target *target, Reg reg) {
  const RegRecord *record = reg_record(target, reg);
  return list_of(target, record->unit_distances, record->first_unit);
}
RegList target_sub_regs(const Target *target, Reg reg) {
  return list_of(target, reg_record(target, reg)->sub_distances, reg);
}
RegList target_super_regs(const Target *target, Reg reg) {
  return list_of(target, reg_record(target, reg)->super_distances, reg);
}

bool target_regs_overlap(const Target *target, Reg a, Reg b) {
  RegList left = target_reg_units(target, a), right = target_reg_units(target, b);
  for (uint32_t i = 0, j = 0; i < left.count && j < right.count;) {
    if (reg_list_at(left, i) == reg_list_at(right, j))
      return true;
    if (reg_list_at(left, i) < reg_list_at(right, j))
      i++;
    else
      j++;
  }
  return a == b;
}
bool target_is_sub_reg_or_equal(const Target *target, Reg reg, Reg sub) {
  return reg == sub || position_of(target_sub_regs(target, reg), sub) != ABSENT;
}

unsigned target_reg_bits(const Target *target, Reg reg) {
  RegClass minimal = target_minimal_class(target, reg);
  return minimal == REG_CLASS_NONE ? 0 : target_class_bits(target, minimal);
}
bool target_reg_is_constant(const Target *target, Reg reg) {
  return reg_record(target, reg)->constant;
}
bool target_reg_in_allocatable_class(const Target *target, Reg reg) {
  return reg_record(target, reg)->allocatable;
}

Reg target_stack_pointer(const Target *target) { return target->stack_pointer; }
RegList target_callee_saved(const Target *target) {
  return list_of(target, target->callee_saved, 0);
}
int target_dwarf_number(const Target *target, Reg reg) {
  return (int)item_or_zero(target, target->to_dwarf, reg) - 1;
}
Reg target_reg_from_dwarf(const Target *target, unsigned number) {
  return item_or_zero(target, target->from_dwarf, number);
}

// Whether the last mention of a feature turns it on. `name` starts with '+'.
static bool is_enabled(Str name, Str features) {
  bool enabled = false;
  if (!str_find(features, name))
    return false;
  while (features.size) {
    Str feature = str_cut(&features, ',');
    if (str_equal(str_drop(feature, 1), str_drop(name, 1)))
      enabled = str_equal(feature, name);
  }
  return enabled;
}

void target_reserved_regs(const Target *target, ReservedKind kind, Str features, uint32_t *set) {
  const Description *blob = description_of(target);
  memset(set, 0, target_reg_set_words(target) * sizeof *set);
  blob_add_set(blob, target->reserved[RESERVED_ALWAYS], set);
  const FeatureRecord *records = blob_items(blob, blob->features);
  for (uint32_t i = 0; features.size && i < blob_count(blob, blob->features); i++) {
    if (!is_enabled(blob_text(blob, records[i].name), features))
      continue;
    // What a feature reserves was seen on one processor, and may differ on this one.
    if (kind != RESERVED_ALWAYS)
      blob_add_set(blob, records[i].reserved, set);
    for (uint32_t word = 0; word < blob_count(blob, records[i].released); word++)
      set[word] &= ~blob_words(blob, records[i].released)[word];
  }
  for (unsigned layer = RESERVED_PLAIN; layer <= kind; layer++)
    blob_add_set(blob, target->reserved[layer], set);
}

bool target_find_mask(const Target *target, Str name, RegMask *mask) {
  uint32_t number = target_look_up(target, NAMES_MASK, name, ABSENT);
  if (number != ABSENT)
    *mask = (RegMask)number;
  return number != ABSENT;
}
Str target_mask_name(const Target *target, RegMask mask) {
  return target_name_at(target, NAMES_MASK, mask);
}
const uint32_t *target_mask_set(const Target *target, RegMask mask) {
  const Description *blob = description_of(target);
  return blob_words(blob, blob_words(blob, blob->masks)[mask]);
}

SubRegIndex target_find_subreg(const Target *target, Str name) {
  return (SubRegIndex)target_look_up(target, NAMES_SUBREG, name, SUBREG_NONE);
}
uint32_t target_subreg_count(const Target *target) {
  return target_name_count(target, NAMES_SUBREG);
}
Str target_subreg_name(const Target *target, SubRegIndex index) {
  return target_name_at(target, NAMES_SUBREG, index);
}
unsigned target_subreg_bits(const Target *target, SubRegIndex index) {
  return fact(target, FACT_SUBREG_BITS, index);
}
unsigned target_subreg_offset(const Target *target, SubRegIndex index) {
  return fact(target, FACT_SUBREG_OFFSET, index);
}

static SubRegIndex index_at(const Target *target, Reg reg, uint32_t position) {
  return (SubRegIndex)item_or_zero(target, reg_record(target, reg)->sub_indices, position);
}

// AArch64 gives every member of a tuple the offset 0. They lie in the order of their indices.
static uint32_t unstated_offset(const Target *target, Reg reg, Reg sub) {
  RegList parts = target_sub_regs(target, reg);
  uint32_t member = ABSENT, bits = 0, offset = 0;
  for (uint32_t i = 0; i < parts.count; i++) {
    Reg part = reg_list_at(parts, i);
    if (!target_subreg_offset(target, index_at(target, reg, i)) &&
        target_reg_bits(target, part) > bits && target_is_sub_reg_or_equal(target, part, sub)) {
      member = i;
      bits = target_reg_bits(target, part);
    }
  }
  for (uint32_t i = 0; bits && i < parts.count; i++) {
    SubRegIndex index = index_at(target, reg, i);
    if (index < index_at(target, reg, member) && !target_subreg_offset(target, index) &&
        target_reg_bits(target, reg_list_at(parts, i)) == bits &&
        !target_regs_overlap(target, reg_list_at(parts, i), sub))
      offset += bits;
  }
  return offset;
}

bool target_find_part(const Target *target, Reg reg, Reg sub, uint32_t *low) {
  SubRegIndex index = target_subreg_between(target, reg, sub);
  *low = index ? target_subreg_offset(target, index) + unstated_offset(target, reg, sub) : 0;
  uint32_t bits = target_reg_bits(target, sub);
  return (index || reg == sub) && bits && *low + bits <= target_reg_bits(target, reg);
}

SubRegIndex target_subreg_between(const Target *target, Reg reg, Reg sub) {
  return index_at(target, reg, position_of(target_sub_regs(target, reg), sub));
}

RegClass target_find_class(const Target *target, Str name) {
  return (RegClass)target_look_up(target, NAMES_CLASS, name, REG_CLASS_NONE);
}
uint32_t target_class_count(const Target *target) { return target_name_count(target, NAMES_CLASS); }
Str target_class_name(const Target *target, RegClass reg_class) {
  return target_name_at(target, NAMES_CLASS, reg_class);
}
Str target_class_llvm_name(const Target *target, RegClass reg_class) {
  return blob_text(description_of(target), class_record(target, reg_class)->llvm_name);
}
unsigned target_class_bits(const Target *target, RegClass reg_class) {
  return fact(target, FACT_CLASS_BITS, reg_class);
}
uint64_t target_class_lanes(const Target *target, RegClass reg_class) {
  return lane_mask(class_record(target, reg_class)->lanes);
}
bool target_class_is_allocatable(const Target *target, RegClass reg_class) {
  return class_record(target, reg_class)->allocatable;
}
RegList target_class_members(const Target *target, RegClass reg_class) {
  return list_of(target, class_record(target, reg_class)->members, 0);
}

bool target_class_contains(const Target *target, RegClass reg_class, Reg reg) {
  RegList members = target_class_members(target, reg_class);
  uint32_t low = 0, high = members.count;
  while (low < high) {
    uint32_t middle = (low + high) / 2;
    if (members.offsets[middle] < reg)
      low = middle + 1;
    else
      high = middle;
  }
  return low < members.count && members.offsets[low] == reg;
}

bool target_is_subclass_or_equal(const Target *target, RegClass sub, RegClass super) {
  return reg_set_has(blob_words(description_of(target), class_record(target, super)->subclasses),
                     sub);
}

// LLVM numbers a class before its subclasses, so the first in both sets is the largest.
static RegClass first_in_both(const Description *blob, ListRef a, ListRef b) {
  for (uint32_t i = 0; i < blob_count(blob, a); i++) {
    uint32_t both = blob_words(blob, a)[i] & blob_words(blob, b)[i];
    if (both)
      return (RegClass)(i * 32 + __builtin_ctz(both));
  }
  return REG_CLASS_NONE;
}

RegClass target_common_subclass(const Target *target, RegClass a, RegClass b) {
  return a == b ? a
                : first_in_both(description_of(target), class_record(target, a)->subclasses,
                                class_record(target, b)->subclasses);
}

RegClass target_subclass_with_subreg(const Target *target, RegClass reg_class, SubRegIndex index) {
  uint32_t found = item_or_zero(target, fact(target, FACT_WITH_SUBREG, reg_class), index);
  return index == SUBREG_NONE || found == CLASS_SELF ? reg_class : (RegClass)(found - 1);
}

RegClass target_matching_super_class(const Target *target, RegClass reg_class, RegClass part,
                                     SubRegIndex index) {
  // Narrowing first applies a mode's own restrictions, such as i386's on byte registers.
  RegClass narrowed = target_subclass_with_subreg(target, reg_class, index);
  if (narrowed == REG_CLASS_NONE)
    return REG_CLASS_NONE;
  if (!target_is_subclass_or_equal(target, narrowed, reg_class))
    narrowed = reg_class;
  const Description *blob = description_of(target);
  ListRef list = class_record(target, part)->wholes;
  const Wholes *wholes = blob_items(blob, list);
  for (uint32_t i = 0; i < blob_count(blob, list); i++)
    if (wholes[i].subreg == index)
      return first_in_both(blob, class_record(target, narrowed)->subclasses, wholes[i].classes);
  return REG_CLASS_NONE;
}

RegClass target_largest_legal_super_class(const Target *target, RegClass reg_class) {
  uint32_t super = fact(target, FACT_LEGAL_SUPER, reg_class);
  return super ? (RegClass)(super - 1) : reg_class;
}

static bool class_holds(const Target *target, RegClass reg_class, const ClassType *type) {
  const Description *blob = description_of(target);
  ListRef list = fact(target, FACT_CLASS_TYPES, reg_class);
  const TypeRecord *types = blob_items(blob, list);
  for (uint32_t i = 0; i < blob_count(blob, list); i++)
    if (types[i].element_bits == 0 ||
        (types[i].element_bits == type->element_bits && types[i].lanes == type->lanes &&
         types[i].scalable == type->scalable))
      return true;
  return false;
}

static RegClass minimal_class(const Target *target, Reg reg, const ClassType *type) {
  RegList classes = list_of(target, reg_record(target, reg)->classes, 0);
  RegClass best = REG_CLASS_NONE;
  for (uint32_t i = 0; i < classes.count; i++) {
    RegClass next = classes.offsets[i];
    if ((best == REG_CLASS_NONE || target_is_subclass_or_equal(target, next, best)) &&
        (!type || class_holds(target, next, type)))
      best = next;
  }
  return best;
}
RegClass target_minimal_class(const Target *target, Reg reg) {
  return minimal_class(target, reg, NULL);
}
RegClass target_minimal_class_for_type(const Target *target, Reg reg, ClassType type) {
  return minimal_class(target, reg, &type);
}

RegBank target_find_bank(const Target *target, Str name) {
  return (RegBank)target_look_up(target, NAMES_BANK, name, REG_BANK_NONE);
}
uint32_t target_bank_count(const Target *target) { return target_name_count(target, NAMES_BANK); }
Str target_bank_name(const Target *target, RegBank bank) {
  return target_name_at(target, NAMES_BANK, bank);
}
Str target_bank_llvm_name(const Target *target, RegBank bank) {
  return blob_text(description_of(target), bank_record(target, bank)->llvm_name);
}
unsigned target_bank_max_bits(const Target *target, RegBank bank) {
  return fact(target, FACT_BANK_BITS, bank);
}
bool target_bank_covers(const Target *target, RegBank bank, RegClass reg_class) {
  return reg_set_has(blob_words(description_of(target), bank_record(target, bank)->classes),
                     reg_class);
}

bool target_reg_is_zero(const Target *target, Reg reg) {
  if (!target_reg_is_constant(target, reg))
    return false;
  Str name = target_reg_name(target, reg);
  return str_ends_with(name, "zr") || str_is(name, "zero") ||
         target_lists(target, CONVENTION_ZERO_REGISTERS, name);
}
