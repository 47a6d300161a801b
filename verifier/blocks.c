// A block's lists: its edges, its live-ins and its marks.
#include "verifier/context.h"

// An edge that is listed twice is in the lists at both of its ends.
void check_edge_lists(Verifier *v) {
  each_block (block, v->function) {
    uint32_t mark = verifier_new_mark(v);
    bool repeats = false;
    vec_each (predecessor, &block->predecessors) {
      repeats |= v->block_marks[(*predecessor)->number] == mark;
      v->block_marks[(*predecessor)->number] = mark;
    }
    if (repeats)
      fault_again(v, at_block(block), "MBB has duplicate entries in its predecessor list.");
    mark = verifier_new_mark(v);
    const Block *repeated = NULL;
    vec_each (edge, &block->successors) {
      repeated = v->block_marks[edge->block->number] == mark ? edge->block : repeated;
      v->block_marks[edge->block->number] = mark;
    }
    if (repeated)
      fault(v, at_block(block), "MBB has duplicate entries in its successor list.",
            "{block} lists its successor %s twice", block_text(v, repeated));
  }
}

static void check_allocatable_live_ins(Verifier *v, const Block *block) {
  if (v->function->no_phis || !v->function->tracks_liveness || block == v->function->first ||
      block->is_landing_pad || block->is_inline_asm_target)
    return;
  vec_each (live_in, &block->live_ins) {
    if (!reg_is_allocatable(v, live_in->reg))
      continue;
    fault(v, at_block(block),
          "MBB has allocatable live-in, but isn't entry, landing-pad, or "
          "inlineasm-br-indirect-target.",
          "%s cannot be live into {block}: while there are phis, values cross edges in virtual "
          "registers",
          reg_text(v, live_in->reg));
    llvm_detail(v, "- p. register: %s", reg_text(v, live_in->reg));
  }
}

// With these, a call may unwind to any of several handlers.
static bool has_scoped_personality(const Function *function) {
  return str_is_among(function_personality(function),
                      "_except_handler3 _except_handler4 __C_specific_handler __CxxFrameHandler3 "
                      "ProcessCLRException __gxx_wasm_personality_v0 __gxx_personality_sj0");
}

static void check_landing_pads(Verifier *v, const Block *block) {
  const Block *first = NULL;
  vec_each (edge, &block->successors) {
    if (!edge->block->is_landing_pad || edge->block == first)
      continue;
    if (first && !has_scoped_personality(v->function))
      fault(v, at_block(block), "MBB has more than one landing pad successor",
            "{block} has two landing pads among its successors, %s and %s", block_text(v, first),
            block_text(v, edge->block));
    if (first)
      return;
    first = edge->block;
  }
}

void check_block(Verifier *v, const Block *block) {
  check_allocatable_live_ins(v, block);
  if (block->ir_address_taken.size && !block->is_in_block_address)
    fault(v, at_block(block),
          "ir-block-address-taken is associated with basic block not used by a blockaddress.",
          "{block} is marked ir-block-address-taken, but no blockaddress names its IR block");
  check_landing_pads(v, block);
}
