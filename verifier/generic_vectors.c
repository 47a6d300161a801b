// Generic instructions that build vectors and wide values, or take them apart.
#include "verifier/context.h"

static bool is_lone_value(Type type) { return type_is_valid(type) && !type_is_vector(type); }
static uint32_t part_count(const Verifier *v) { return v->instr->operand_count - 1; }

// One fault for each part that differs from the first.
static void check_parts_alike(Verifier *v, const char *llvm) {
  Type first = type_at(v, 1);
  for (uint32_t i = 2; i < v->instr->operand_count; i++)
    require(v, type_equal(type_at(v, i), first), llvm);
}

static void check_merge(Verifier *v, Type whole, Type part) {
  require(v, !type_is_vector(whole) && !type_is_vector(part),
          "G_MERGE_VALUES cannot operate on vectors");
  require(v, is_multiple(whole, part, part_count(v)), "G_MERGE_VALUES result size is inconsistent");
  check_parts_alike(v, "G_MERGE_VALUES source types do not match");
}

static void check_unmerge(Verifier *v, Type part, Type whole) {
  bool alike = true, adds_up = is_multiple(whole, part, part_count(v));
  for (uint32_t i = 1; i < part_count(v); i++)
    alike &= type_equal(type_at(v, i), part);
  require(v, alike, "G_UNMERGE_VALUES destination types do not match");
  if (type_is_vector(part))
    require(v,
            adds_up && type_is_vector(whole) &&
                (type_same_element(whole, part) || type_has_pointers(whole)),
            "G_UNMERGE_VALUES source operand does not match vector destination operands");
  else if (type_is_vector(whole))
    require(v, adds_up,
            "G_UNMERGE_VALUES vector source operand does not match scalar destination operands");
  else
    require(v, adds_up,
            "G_UNMERGE_VALUES scalar source operand does not match scalar destination operands");
}

static void check_build(Verifier *v, Type vector, Type part) {
  if (!require(v, type_is_vector(vector) && !type_is_vector(part),
               "G_BUILD_VECTOR must produce a vector from scalar operands"))
    return;
  require(v, type_same_element(vector, part),
          "G_BUILD_VECTOR result element type must match source type");
  require(v, vector.lanes == part_count(v) && !vector.scalable,
          "G_BUILD_VECTOR must have an operand for each element");
  check_parts_alike(v, "G_BUILD_VECTOR source operand types are not homogeneous");
}

static void check_truncating_build(Verifier *v, Type vector, Type part) {
  require(v, type_is_vector(vector) && !type_is_vector(part),
          "G_BUILD_VECTOR_TRUNC must produce a vector from scalar operands");
  check_parts_alike(v, "G_BUILD_VECTOR_TRUNC source operand types are not homogeneous");
  require(v, type_bits(part) > vector.bits,
          "G_BUILD_VECTOR_TRUNC source operand types are not larger than dest elt type");
}

static void check_concat(Verifier *v, Type whole, Type part) {
  require(v, type_is_vector(whole) && type_is_vector(part),
          "G_CONCAT_VECTOR requires vector source and destination operands");
  require(v, part_count(v) >= 2, "G_CONCAT_VECTOR requires at least 2 source operands");
  check_parts_alike(v, "G_CONCAT_VECTOR source operand types are not homogeneous");
  require(v, whole.lanes == (uint64_t)part.lanes * part_count(v) && whole.scalable == part.scalable,
          "G_CONCAT_VECTOR num dest and source elements should match");
}

static bool check_vscale(Verifier *v) {
  return require(v, operand_is(v, 1, OPERAND_INT), "G_VSCALE operand must be cimm") &&
         (!int_is_zero(v->instr->operands[1].value) ||
          fault_in_words(v, "G_VSCALE immediate cannot be zero", "the factor of {op} cannot be 0"));
}

static bool check_step(Verifier *v, Type vector) {
  if (!require(v, operand_is(v, 1, OPERAND_INT), "operand must be cimm"))
    return false;
  Int step = v->instr->operands[1].value;
  if (int_is_zero(step) || int_is_negative(step))
    return fault_in_words(v, "step must be > 0", "the step of {op} must be positive, not {1}");
  return require(v, vector.scalable, "Destination type must be a scalable vector") &&
         require(v, !type_has_pointers(vector), "Destination element type must be scalar") &&
         (step.width == vector.bits ||
          fault_in_words(v, "step bitwidth differs from result type element bitwidth",
                         "the step {1} is not as wide as the lanes of {t0}"));
}

// LLVM's words for the same three faults of an insertion and of an extraction.
typedef struct SubvectorWords {
  const char *too_long, *misaligned, *overrun;
} SubvectorWords;

static bool check_subvector(Verifier *v, Type part, Type whole, uint64_t index,
                            SubvectorWords words) {
  if (!require(v, type_same_element(part, whole), "Element type of vectors must be the same"))
    return false;
  if (part.scalable != whole.scalable)
    return fault_in_words(v, "Vector types must both be fixed or both be scalable",
                          "{op} cannot mix a fixed vector with a scalable one");
  if (!require(v, part.lanes <= whole.lanes, words.too_long))
    return false;
  if (index % part.lanes != 0)
    return fault_in_words(v, words.misaligned,
                          "the index of {op} must be a multiple of the shorter vector's lanes");
  return index <= (uint64_t)(whole.lanes - part.lanes) ||
         fault_in_words(v, words.overrun, "{op} at this index runs past the end of {t1}");
}

static bool check_insert_subvector(Verifier *v, Type whole, Type part) {
  SubvectorWords words = {
      "Second source must be smaller than destination vector",
      "Index must be a multiple of the second source vector's minimum vector length",
      "Subvector type and index must not cause insert to overrun the vector being inserted into"};
  return require(v, operand_is(v, 1, OPERAND_REG), "{op} first source must be a register") &&
         require(v, operand_is(v, 2, OPERAND_REG), "{op} second source must be a register") &&
         require(v, operand_is(v, 3, OPERAND_IMMEDIATE), "{op} index must be an immediate") &&
         require(v, type_is_vector(whole), "Destination type must be a vector") &&
         require(v, type_is_vector(part), "Second source must be a vector") &&
         check_subvector(v, part, whole, (uint64_t)immediate_at(v, 3), words);
}

static bool check_extract_subvector(Verifier *v, Type part, Type whole) {
  SubvectorWords words = {
      "Destination vector must be smaller than source vector",
      "Index must be a multiple of the destination vector's minimum vector length",
      "Destination type and index must not cause extract to overrun the source vector"};
  return require(v, operand_is(v, 1, OPERAND_REG), "{op} first source must be a register") &&
         require(v, operand_is(v, 2, OPERAND_IMMEDIATE), "{op} index must be an immediate") &&
         require(v, type_is_vector(part), "Destination type must be a vector") &&
         require(v, type_is_vector(whole), "Source must be a vector") &&
         check_subvector(v, part, whole, (uint64_t)immediate_at(v, 2), words);
}

static void check_shuffle(Verifier *v, Type result, Type source) {
  if (!require(v, operand_is(v, 3, OPERAND_SHUFFLE_MASK),
               "Incorrect mask operand type for G_SHUFFLE_VECTOR"))
    return;
  require(v, type_equal(source, type_at(v, 2)), "Source operands must be the same type");
  if (!require(v, type_same_element(source, result),
               "G_SHUFFLE_VECTOR cannot change element type") ||
      !require(v, type_is_vector(source), "G_SHUFFLE_VECTOR must have vector src") ||
      !require(v, type_is_vector(result), "G_SHUFFLE_VECTOR must have vector dst") ||
      // LLVM's verifier aborts here.
      !require(v, !source.scalable && !result.scalable, "G_SHUFFLE_VECTOR must have fixed vectors"))
    return;
  const Operand *mask = &v->instr->operands[3];
  if (mask->mask.count != result.lanes)
    instr_fault(v, "Wrong result type for shufflemask", "the mask picks %u lanes, but {0} is {t0}",
                mask->mask.count);
  for (uint32_t i = 0; i < mask->mask.count; i++)
    if (mask->mask.lanes[i] >= 2 * (int32_t)source.lanes)
      instr_fault(v, "Out of bounds shuffle index", "two vectors of type {t1} have no lane %d",
                  mask->mask.lanes[i]);
}

static bool check_splat(Verifier *v, Type vector, Type element) {
  return require(v, vector.scalable, "Destination type must be a scalable vector") &&
         require(v, is_lone_value(element), "Source type must be a scalar or pointer") &&
         require(v, vector.bits <= element.bits,
                 "Element type of the destination must be the same size or smaller than the "
                 "source type");
}

static bool check_lane_index(Verifier *v, uint32_t index) {
  uint32_t bits = target_vector_index_bits(v->target);
  return type_bits(type_at(v, index)) == bits ||
         instr_fault(v, "Index type must match VectorIdxTy",
                     "the index of {op} must have %u bits on this target", bits);
}

static bool check_extract_lane(Verifier *v, Type element, Type vector) {
  return require(v, is_lone_value(element), "Destination type must be a scalar or pointer") &&
         require(v, type_is_vector(vector), "First source must be a vector") &&
         check_lane_index(v, 2);
}

static bool check_insert_lane(Verifier *v, Type result, Type vector) {
  return require(v, type_is_vector(result), "Destination type must be a vector") &&
         require(v, type_equal(result, vector), "Destination type and vector type must match") &&
         require(v, is_lone_value(type_at(v, 2)), "Inserted element must be a scalar or pointer") &&
         check_lane_index(v, 3);
}

static void check_reduction(Verifier *v) {
  require(v, type_is_scalar(type_at(v, 0)), "Vector reduction requires a scalar destination type");
  if (v->instr->opcode != G_VECREDUCE_SEQ_FADD && v->instr->opcode != G_VECREDUCE_SEQ_FMUL)
    return;
  require(v, type_is_scalar(type_at(v, 1)),
          "Sequential FADD/FMUL vector reduction requires a scalar 1st operand");
  require(v, type_is_vector(type_at(v, 2)),
          "Sequential FADD/FMUL vector reduction must have a vector 2nd operand");
}

void check_generic_vector(Verifier *v, Type first, Type second) {
  switch (v->instr->opcode) {
  case G_MERGE_VALUES: check_merge(v, first, second); break;
  case G_UNMERGE_VALUES: check_unmerge(v, first, type_at(v, part_count(v))); break;
  case G_BUILD_VECTOR: check_build(v, first, second); break;
  case G_BUILD_VECTOR_TRUNC: check_truncating_build(v, first, second); break;
  case G_CONCAT_VECTORS: check_concat(v, first, second); break;
  case G_VSCALE: check_vscale(v); break;
  case G_STEP_VECTOR: check_step(v, first); break;
  case G_INSERT_SUBVECTOR: check_insert_subvector(v, first, type_at(v, 2)); break;
  case G_EXTRACT_SUBVECTOR: check_extract_subvector(v, first, second); break;
  case G_SHUFFLE_VECTOR: check_shuffle(v, first, second); break;
  case G_SPLAT_VECTOR: check_splat(v, first, second); break;
  case G_EXTRACT_VECTOR_ELT: check_extract_lane(v, first, second); break;
  case G_INSERT_VECTOR_ELT: check_insert_lane(v, first, second); break;
  case G_VECREDUCE_SEQ_FADD ... G_VECREDUCE_UMIN: check_reduction(v); break;
  default: break;
  }
}
