// Call frames, which must be opened and closed alike on every path, and the stack protector.
#include "mir/cfg.h"
#include "verifier/context.h"

typedef struct FrameState {
  int32_t adjustment; // of the stack pointer: negative within a frame
  const Instr *setup; // of the frame that is open, or NULL
} FrameState;

typedef struct BlockFrames {
  FrameState entry, exit;
} BlockFrames;

static bool same_state(FrameState a, FrameState b) {
  return a.adjustment == b.adjustment && !a.setup == !b.setup;
}

static int32_t adjusted(int32_t adjustment, int64_t change) {
  return (int32_t)((uint64_t)adjustment + (uint64_t)change);
}

static void check_adjusts_stack(Verifier *v) {
  if (!v->function->is_ssa && !v->function->adjusts_stack)
    instr_fault(
        v, "AdjustsStack not set in presence of a frame pseudo instruction.",
        "a function with {op} needs adjustsStack in its frameInfo once it has left SSA form");
}

static void open_frame(Verifier *v, FrameState *state) {
  if (state->setup) {
    instr_fault(v, "FrameSetup is after another FrameSetup",
                "{op} opens a call frame inside another");
    plain_note(v, at_instr(state->setup), "that one was opened here");
  }
  check_adjusts_stack(v);
  int64_t size = adjusted((int32_t)immediate_at(v, 0), immediate_at(v, 1));
  *state = (FrameState){adjusted(state->adjustment, -size), v->instr};
}

static void close_frame(Verifier *v, FrameState *state) {
  long long size = (int32_t)immediate_at(v, 0), opened = state->adjustment;
  opened = opened < 0 ? -opened : opened;
  if (!state->setup) {
    instr_fault(v, "FrameDestroy is not after a FrameSetup",
                "{op} closes a call frame, but none is open");
  } else if (size != opened) {
    instr_fault(v, "FrameDestroy <n> is after FrameSetup <m>",
                "{op} closes a call frame of %lld bytes, but the open one has %lld", size, opened);
    llvm_detail(v, "FrameDestroy <%lld> is after FrameSetup <%lld>.", size, opened);
    plain_note(v, at_instr(state->setup), "it was opened here");
  }
  check_adjusts_stack(v);
  *state = (FrameState){adjusted(state->adjustment, size), NULL};
}

static FrameState step_block(Verifier *v, const Block *block, FrameState state) {
  uint32_t setup = target_call_frame_setup(v->target),
           destroy = target_call_frame_destroy(v->target);
  int32_t open_size = adjusted(0, -(int64_t)state.adjustment);
  if ((int32_t)block->call_frame_size != open_size) {
    fault(v, at_block(block),
          "Call frame size on entry does not match value computed from predecessor",
          "{block} has call-frame-size %u, but is entered with %d bytes", block->call_frame_size,
          open_size);
    llvm_detail(v, "Call frame size on entry %u does not match value computed from predecessor %d",
                block->call_frame_size, open_size);
  }
  each_instr (instr, block) {
    instr_read_ahead(instr);
    if ((instr->opcode != setup && instr->opcode != destroy) || instr->bundled_with_previous)
      continue;
    v->instr = instr;
    (instr->opcode == setup ? open_frame : close_frame)(v, &state);
  }
  return state;
}

// An edge is checked at the end that the walk reaches last.
static void check_edge(Verifier *v, const BlockFrames *frames, const Block *from, const Block *to,
                       bool at_source) {
  FrameState exit = frames[from->number].exit, entry = frames[to->number].entry;
  if (same_state(exit, entry))
    return;
  fault(v, at_block(at_source ? from : to),
        at_source ? "The entry stack state of a successor is inconsistent."
                  : "The exit stack state of a predecessor is inconsistent.",
        "%s is left with another call frame than the other ways into %s", block_text(v, from),
        block_text(v, to));
  if (at_source)
    llvm_detail(
        v, "Successor %%bb.%u has entry state (%d, %d), while %%bb.%u has exit state (%d, %d).",
        to->number, entry.adjustment, !!entry.setup, from->number, exit.adjustment, !!exit.setup);
  else
    llvm_detail(
        v, "Predecessor %%bb.%u has exit state (%d, %d), while %%bb.%u has entry state (%d, %d).",
        from->number, exit.adjustment, !!exit.setup, to->number, entry.adjustment, !!entry.setup);
}

static void check_return(Verifier *v, const Block *block, FrameState state) {
  const Instr *last = last_bundle(block);
  if ((!state.setup && !state.adjustment) || !last || !(bundle_properties(v, last) & DESC_RETURN))
    return;
  const char *unbalanced = "A return block ends with a nonzero stack adjustment.";
  fault(v, at_block(block), state.setup ? "A return block ends with a FrameSetup." : unbalanced,
        "{block} returns with a call frame that is not closed in full");
  if (state.setup)
    plain_note(v, at_instr(state.setup), "it was opened here");
  if (state.setup && state.adjustment)
    fault_again(v, at_block(block), unbalanced);
}

void check_call_frames(Verifier *v) {
  const Block *entry = v->function->first;
  if (!entry || target_call_frame_setup(v->target) == TARGET_NO_OPCODE)
    return;
  if (!entry->successors.count) {
    check_return(v, entry, step_block(v, entry, (FrameState){0}));
    return;
  }
  CfgWalk walk = cfg_walk(v->arena, v->function);
  BlockFrames *frames = arena_array(v->arena, BlockFrames, v->function->block_number_count);
  uint32_t visited = verifier_new_mark(v);
  vec_each (each, &walk.pre_order) {
    const Block *block = *each, *parent = walk.parent[block->number];
    BlockFrames *own = &frames[block->number];
    own->entry = parent ? frames[parent->number].exit : (FrameState){0};
    own->exit = step_block(v, block, own->entry);
    v->block_marks[block->number] = visited;
    vec_each (predecessor, &block->predecessors)
      if (v->block_marks[(*predecessor)->number] == visited)
        check_edge(v, frames, *predecessor, block, false);
    vec_each (edge, &block->successors)
      if (v->block_marks[edge->block->number] == visited)
        check_edge(v, frames, block, edge->block, true);
    check_return(v, block, own->exit);
  }
}

static bool overlap(const StackObject *a, const StackObject *b) {
  if (a->offset > b->offset)
    SWAP(a, b);
  uint64_t distance = (uint64_t)b->offset - (uint64_t)a->offset;
  return distance < a->size && (distance || b->size);
}

// Objects have their places once the frame has a size.
void check_stack_protector(Verifier *v) {
  const Function *function = v->function;
  if (!function->first || !function->has_stack_protector || !function->stack_size)
    return;
  const StackObject *guard = function_stack_object(function, function->stack_protector);
  bool grows_up = target_convention(v->target, CONVENTION_STACK_GROWS_UP);
  vec_each (object, &function->stack) {
    if (object == guard || object->kind != STACK_DEFAULT || object->stack_id.size)
      continue;
    bool overlaps = overlap(guard, object);
    if (!overlaps && (grows_up ? guard->offset < object->offset : guard->offset > object->offset))
      continue;
    fault(v, at_function(),
          overlaps ? "Stack protector overlaps with another stack object"
                   : "Stack protector is not the top-most object on the stack",
          "%%stack.%u %s the stack protector", (unsigned)(object - function->stack.items),
          overlaps ? "overlaps" : "lies beyond");
    return;
  }
}
