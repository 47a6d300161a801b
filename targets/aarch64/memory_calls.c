// Expands G_MEMCPY, G_MEMMOVE and G_MEMSET of a known length into loads and stores for AArch64.
#include "combiner/access.h"
#include "combiner/native/support.h"
#include "mir/module.h"

enum {
  UNOPTIMIZED_LENGTH = 32, // the longest that is expanded at -O0
  VECTOR_SET_LENGTH = 32,  // below it, making the vector costs more than it saves
  BZERO_LENGTH = 256,      // up to it, bzero is no faster than memset
  MOST_FORCED_PIECES = 2048,
};

typedef struct Piece {
  Type type;
  uint64_t offset;
} Piece;

typedef struct Transfer {
  Worklist *worklist;
  Instr *call;
  Builder builder;
  uint64_t length;
  uint64_t source_alignment, alignment; // the second holds of both ends
  StackObject *object;                  // the destination, if its alignment can be raised
  bool is_set, is_strict, may_overlap;
  VEC(Piece) pieces;
} Transfer;

static bool has_feature(const Worklist *worklist, const char *name) {
  return answers_has_feature(worklist->answers, worklist->function, name);
}

static uint32_t most_pieces(const Transfer *transfer) {
  Worklist *worklist = transfer->worklist;
  if (transfer->call->opcode == G_MEMCPY_INLINE)
    return MOST_FORCED_PIECES;
  bool saves_size = runs_on(worklist->function, "darwin") ? worklist_minimizes_size(worklist)
                                                          : worklist_optimizes_size(worklist);
  uint32_t copies = saves_size || transfer->is_strict ? 4 : 16;
  return transfer->is_set ? 2 * copies : copies;
}

static bool can_access(const Transfer *transfer, uint64_t bytes) {
  return !transfer->is_strict || ((transfer->is_set || transfer->source_alignment >= bytes) &&
                                  (transfer->object || transfer->alignment >= bytes));
}

static Type widest_type(const Transfer *transfer) {
  const Worklist *worklist = transfer->worklist;
  if (can_access(transfer, 16) && (!transfer->is_set || transfer->length >= VECTOR_SET_LENGTH) &&
      has_feature(worklist, "fp-armv8") &&
      !function_has_attribute(worklist->function, "noimplicitfloat", NULL))
    return transfer->is_set && has_feature(worklist, "neon") ? type_vector(2, type_scalar(64))
                                                             : type_scalar(128);
  for (uint32_t bytes = 8; bytes >= 4; bytes /= 2)
    if (transfer->length >= bytes && can_access(transfer, bytes))
      return type_scalar(8 * bytes);
  return type_scalar(!transfer->is_strict || transfer->object || transfer->alignment >= 8 ? 64 : 8);
}

static Type next_narrower(Type type) {
  return type_scalar(type_is_vector(type) ? 32 : type.bits / 2);
}

// Whether the last piece may go back over bytes that are done.
static bool can_overlap(const Transfer *transfer, Type type) {
  bool is_slow = type.bits == 128 && !transfer->object && transfer->alignment > 2 &&
                 has_feature(transfer->worklist, "slow-misaligned-128store");
  return transfer->may_overlap && transfer->pieces.count && !transfer->is_strict && !is_slow;
}

static bool cut_into_pieces(Transfer *transfer) {
  Type type = widest_type(transfer);
  uint32_t most = most_pieces(transfer);
  for (uint64_t left = transfer->length; left;) {
    while (type_bytes(type) > left &&
           !(type_bytes(next_narrower(type)) < left && can_overlap(transfer, type)))
      type = next_narrower(type);
    if (transfer->pieces.count == most)
      return false;
    left = MAX(left, type_bytes(type));
    vec_push(&transfer->worklist->scratch, &transfer->pieces,
             (Piece){type, transfer->length - left});
    left -= type_bytes(type);
  }
  return true;
}

// The operands are the destination and the source, and so are the memory operands.
enum { DESTINATION, SOURCE, LENGTH, IS_TAIL_CALL };

static Reg build_offset(Transfer *transfer, uint32_t end, const Piece *piece) {
  Type type = type_scalar(instr_type(transfer->call, end).bits);
  return piece->offset ? build_i64(&transfer->builder, into_new(type), (int64_t)piece->offset)
                       : REG_NONE;
}

static Reg build_address(Transfer *transfer, uint32_t end, Reg offset) {
  Reg base = instr_reg(transfer->call, end);
  if (!offset)
    return base;
  return build_binary(&transfer->builder, G_PTR_ADD, into_new(instr_type(transfer->call, end)),
                      base, offset, FLAG_NUW | FLAG_INBOUNDS);
}

static MemoryOperand piece_access(const Transfer *transfer, uint32_t end, const Piece *piece) {
  return access_part(transfer->worklist->function, transfer->call->memory[end],
                     (int64_t)piece->offset, piece->type);
}

static Reg load_piece(Transfer *transfer, const Piece *piece, Reg offset) {
  MemoryOperand memory = piece_access(transfer, SOURCE, piece);
  return build_load(&transfer->builder, G_LOAD, into_new(piece->type),
                    build_address(transfer, SOURCE, offset), &memory);
}

static void store_piece(Transfer *transfer, const Piece *piece, Reg offset, Reg value) {
  MemoryOperand memory = piece_access(transfer, DESTINATION, piece);
  build_store(&transfer->builder, value, build_address(transfer, DESTINATION, offset), &memory);
}

static void build_copies(Transfer *transfer) {
  bool shares_offsets =
      instr_type(transfer->call, SOURCE).bits == instr_type(transfer->call, DESTINATION).bits;
  vec_each (piece, &transfer->pieces) {
    Reg offset = build_offset(transfer, SOURCE, piece);
    Reg value = load_piece(transfer, piece, offset);
    store_piece(transfer, piece,
                shares_offsets ? offset : build_offset(transfer, DESTINATION, piece), value);
  }
}

// The ends may overlap, so everything is loaded first.
static void build_moves(Transfer *transfer) {
  Regs values = {0};
  vec_each (piece, &transfer->pieces)
    vec_push(&transfer->worklist->scratch, &values,
             load_piece(transfer, piece, build_offset(transfer, SOURCE, piece)));
  const Reg *value = values.items;
  vec_each (piece, &transfer->pieces)
    store_piece(transfer, piece, build_offset(transfer, DESTINATION, piece), *value++);
}

// The byte to set, repeated to fill a type.
static Reg build_filling(Transfer *transfer, Type type) {
  Builder *builder = &transfer->builder;
  Arena *arena = &transfer->worklist->scratch;
  Reg byte = instr_reg(transfer->call, SOURCE);
  Int known;
  if (constant_int(transfer->worklist, byte, REACH_CASTS, &known) &&
      (!type_is_vector(type) || int_is_zero(known)))
    return build_int(builder, into_new(type), int_splat(arena, type.bits, known));
  Destination lane = into_new(type_element(type));
  Reg filling = byte;
  if (type.bits > 8) {
    Reg wide = build_unary(builder, G_ZEXT, lane, byte, 0);
    Reg ones = build_int(builder, lane, int_splat(arena, type.bits, int_small(8, 1)));
    filling = build_binary(builder, G_MUL, lane, wide, ones, 0);
  }
  return type_is_vector(type) ? build_splat(builder, into_new(type), filling) : filling;
}

static void build_sets(Transfer *transfer) {
  Type widest = transfer->pieces.items[0].type;
  Reg filling = build_filling(transfer, widest);
  vec_each (piece, &transfer->pieces) {
    Reg value = filling;
    if (!type_equal(piece->type, widest))
      value = type_is_vector(widest)
                  ? build_filling(transfer, piece->type)
                  : build_unary(&transfer->builder, G_TRUNC, into_new(piece->type), filling, 0);
    store_piece(transfer, piece, build_offset(transfer, DESTINATION, piece), value);
  }
}

static StackObject *local_destination(Worklist *worklist, const Instr *call) {
  const Instr *def = def_with_opcode(worklist, instr_reg(call, DESTINATION), G_FRAME_INDEX);
  if (!def || def->operands[1].index < 0)
    return NULL;
  return function_object_of(worklist->function, &def->operands[1]);
}

static bool expand(Worklist *worklist, Instr *call, uint64_t length, bool is_volatile) {
  const MemoryOperand *destination = call->memory[0],
                      *source = call->memory[call->memory_count - 1];
  Transfer transfer = {.worklist = worklist,
                       .call = call,
                       .builder = builder_before(worklist, call, BUILD_PRIVATE),
                       .length = length,
                       .source_alignment = UINT64_C(1) << source->base_align_log2,
                       .alignment = UINT64_C(1)
                                    << MIN(source->base_align_log2, destination->base_align_log2),
                       .object = local_destination(worklist, call),
                       .is_set = call->opcode == G_MEMSET,
                       .is_strict = has_feature(worklist, "strict-align"),
                       .may_overlap = !is_volatile && call->opcode != G_MEMMOVE};
  if (!cut_into_pieces(&transfer))
    return native_decline(worklist, "it would take too many stores");

  uint64_t natural = type_bytes(transfer.pieces.items[0].type);
  if (transfer.object && natural > transfer.alignment) {
    transfer.object->alignment = MAX(transfer.object->alignment, natural);
    worklist_realigned(worklist,
                       def_with_opcode(worklist, instr_reg(call, DESTINATION), G_FRAME_INDEX));
  }
  if (transfer.is_set)
    build_sets(&transfer);
  else if (call->opcode == G_MEMMOVE)
    build_moves(&transfer);
  else
    build_copies(&transfer);
  return finish(worklist);
}

bool native_inline_memcpy_family(Worklist *worklist, Instr *root) {
  bool is_set = root->opcode == G_MEMSET, is_forced = root->opcode == G_MEMCPY_INLINE;
  if (root->memory_count != (is_set ? 1 : 2) ||
      (is_set && !type_equal(instr_type(root, SOURCE), type_scalar(8))))
    return native_decline(worklist, "a memory operand is missing, or the value is not a byte");
  Int constant;
  if (!constant_int(worklist, instr_reg(root, LENGTH), REACH_CASTS, &constant))
    return native_decline(worklist, "the length is not a constant");
  uint64_t length = int_limited(constant, UINT64_MAX);
  if (length == 0)
    return finish(worklist);
  bool is_volatile = (root->memory[0]->flags | root->memory[!is_set]->flags) & MEMORY_VOLATILE;
  if (worklist->options.unoptimized && length > UNOPTIMIZED_LENGTH && !is_forced)
    return native_decline(worklist, "it is too long to expand without optimization");
  return expand(worklist, root, length, is_volatile);
}

bool native_emit_bzero(Worklist *worklist, Instr *root) {
  Int value, length;
  if (!runs_on(worklist->function, "darwin") || !root->memory_count)
    return native_decline(worklist, "only Darwin has bzero");
  if (!constant_int(worklist, instr_reg(root, SOURCE), REACH_CASTS, &value) || !int_is_zero(value))
    return native_decline(worklist, "the value is not the constant 0");
  if (constant_int(worklist, instr_reg(root, LENGTH), REACH_CASTS, &length) &&
      int_sle(length, int_small(INT_WORD_BITS, BZERO_LENGTH)) && !worklist_minimizes_size(worklist))
    return native_decline(worklist, "it is too short for bzero to be faster");

  Builder builder = builder_before(worklist, root, BUILD_SHARED);
  Operand operands[] = {root->operands[DESTINATION], root->operands[LENGTH],
                        root->operands[IS_TAIL_CALL]};
  Instr *call = build_instr(&builder, G_BZERO, NULL, 0, operands, COUNT_OF(operands), 0);
  instr_add_memory(worklist->function, call, root->memory[0]);
  return finish(worklist);
}
