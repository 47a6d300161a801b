// Rules with C++, for tests/cli/tablegen.sh. A name begins with the result that `prove` must give.
// It reads combine-code.json, which tests/oracle/tablegen/dump.py makes from this file.

// x - C -> x, if the code says so.
class Drop<code guard> : GICombineRule<
  (defs root:$r),
  (match (G_CONSTANT $c, $k), (G_SUB $r, $x, $c):$mi,
         !strconcat("APInt C = ${k}.getCImm()->getValue(); LLT T = MRI.getType(${r}.getReg());", guard)),
  (apply (GIReplaceReg $r, $x))>;

def proved_by_constant : Drop<"return C.isZero() && MRI.hasOneNonDBGUse(${c}.getReg());">;
def proved_despite_unknown : Drop<"return isCheap(${x}) && C == 0;">;
def proved_despite_negated_unknown : Drop<"return !(isCheap(${x}) || C != 0);">;
def proved_before_loop : Drop<"if (C != 0) return false; for (;;) if (more()) return true;">;
def proved_by_branches : Drop<"if (T.isScalar()) { return C.ult(1); } else return false;">;
def refuted_by_constant : Drop<"return C.ule(1);">;
def refuted_by_legality : Drop<"return Helper.isLegal({TargetOpcode::G_ADD, {T}});">;
def refuted_beside_unknown : Drop<"return C.isOne() || isCheap(${x});">;
def refuted_as_unsigned_wraps : Drop<"return C.isZero() || T.getScalarSizeInBits() - 200 > 500;">;
def refuted_as_low_word : Drop<"return C.getZExtValue() == 0;">;
def refuted_as_narrowed : Drop<"unsigned N = C.zextOrTrunc(64).getZExtValue(); return N == 0;">;
def refuted_as_comment : Drop<"return /* C.isZero() && */ true; // && C.isZero()">;
def refuted_as_shadowed : Drop<"bool Z = true; { bool Z = false; Z = C.isZero(); } return Z;">;
def undecided_by_unknown : Drop<"return isCheap(${x});">;
def undecided_under_not : Drop<"return !isCheap(${x});">;
def undecided_under_or : Drop<"return C.isZero() || isCheap(${x});">;
def undecided_in_choice : Drop<"return isCheap(${x}) ? true : C.isZero();">;
def undecided_as_assigned : Drop<"halve(C); return C.isZero();">;
def undecided_as_passed : Drop<"return halve(C) && C.isZero();">;
def undecided_as_aliased : Drop<"APInt &D = C; return halve(D) && C.isZero();">;
def undecided_as_macro : Drop<"ACCEPT_SOME(); return C.isZero();">;
def undecided_as_directive : Drop<"\n#if 0\nif (C != 0) return false;\n#endif\nreturn true;">;
def undecided_as_static : Drop<"static bool Z = C.isZero(); return Z;">;
def undecided_as_template : Drop<"return test<1 && 0>(1) || C.isZero();">;
def undecided_as_it_changes : Drop<"if (C != 0) return false; ${mi}->setFlag(MachineInstr::NoUWrap); return true;">;
def undecided_as_it_tries : Drop<"return Helper.tryCombineCopy(*${mi}) && C.isZero();">;
def undecided_as_it_asserts : Drop<"return C == APInt(8, 0);">;
def undecided_as_it_shifts : Drop<"return C.isZero() || 1 << T.getScalarSizeInBits() == 0;">;
def undecided_by_predicate : Drop<"return true;"> { let Predicates = [Predicate<"STI.hasIt()">]; }

// x + y -> what the code says.
class Add<code guard, code action> : GICombineRule<
  (defs root:$r, register_matchinfo:$to),
  (match (G_ADD $d, $x, $y):$r, guard),
  (apply action)>;

defvar use_data = "Helper.replaceSingleDefInstWithReg(*${r}, ${to});";
def proved_by_data : Add<"${to} = ${x}.getReg(); return Helper.matchConstantOp(${y}, 0);", use_data>;
def refuted_by_data : Add<"${to} = ${y}.getReg(); return Helper.matchConstantOp(${y}, 0);", use_data>;
def undecided_by_data : Add<
  "${to} = ${x}.getReg(); return Helper.matchConstantOp(${y}, 0) && choose(${to});", use_data>;
def undecided_as_not_constant : Add<
  "${to} = ${x}.getReg(); return !Helper.matchConstantOp(${y}, 1) && Helper.matchConstantOp(${y}, 1);",
  use_data>;
def undecided_by_apply : Add<"return true;", "rewrite(*${r});">;
def undecided_as_not_erased : Add<"return true;", "B.buildAdd(${d}, ${y}, ${x});">;
def proved_by_builder : Add<"return true;",
  "B.buildSub(${d}, ${x}, B.buildNeg(MRI.getType(${y}.getReg()), ${y})); ${r}->eraseFromParent();">;
def refuted_by_builders_flags : Add<"return true;",
  [{ B.buildSub(${d}, ${x}, B.buildNeg(MRI.getType(${y}.getReg()), ${y}), ${r}->getFlags());
     ${r}->eraseFromParent(); }]>;

def undecided_as_types_differ : GICombineRule<
  (defs root:$r),
  (match (G_BITCAST $t, $x), (G_BITCAST $d, $t):$r),
  (apply [{ Helper.replaceSingleDefInstWithReg(*${r}, ${x}.getReg()); }])>;

def refuted_for_one_opcode : GICombineRule<
  (defs root:$r),
  (match (wip_match_opcode G_AND, G_OR):$r, [{ return Helper.matchOperandIsUndef(*${r}, 2); }]),
  (apply [{ Helper.replaceInstWithConstant(*${r}, 0); }])>;

// Each alternative has its own names and its own C++.
def neutral : GICombinePatFrag<
  (outs root:$r), (ins $x),
  [(pattern (G_OR $r, $x, $c), [{ return Helper.matchConstantOp(${c}, 0); }]),
   (pattern (G_AND $r, $x, $c), [{ return isNeutral(${c}); }])]>;
def undecided_in_one_alternative : GICombineRule<
  (defs root:$d), (match (neutral $d, $c)), (apply (GIReplaceReg $d, $c))>;

// LLVM compares this -1 as a uint64_t.
def refuted_at_128_bits : GICombineRule<
  (defs root:$r), (match (G_CONSTANT $c, -1), (G_AND $r, $x, $c)), (apply (GIReplaceReg $r, $x))>;
def skipped_as_never_matched : GICombineRule<
  (defs root:$r), (match (G_SEXT_INREG $r, $x, 8)), (apply (GIReplaceReg $r, $x))>;
def skipped_as_untyped : GICombineRule<
  (defs root:$r), (match (G_MUL $r, $x, 2)), (apply (G_SHL $r, $x, 1))>;

class Both<code body> : GICombineRule<
  (defs root:$d), (combine (G_XOR $t, $x, $c), (G_SUB $d, $t, $y):$root, body)>;
defvar to_zero = "Helper.replaceRegWith(MRI, ${d}.getReg(), B.buildConstant(MRI.getType(${d}.getReg()), 0).getReg(0));";
defvar erase = "${root}->eraseFromParent(); return true;";
defvar is_zero = "if (!isCheap(${x}) || ${x}.getReg() != ${y}.getReg() || !Helper.matchConstantOp(${c}, 0)) return false;";
def proved_in_one_piece : Both<!strconcat(is_zero, to_zero, erase)>;
def undecided_after_building : Both<!strconcat(is_zero, to_zero, "finish(${d});", erase)>;
def undecided_unless_exported : Both<!strconcat(
  "if (!isDirect(${t}) || !isSame(${x}, ${y}) || !isConst(${c}, 0, Scalar | Narrow)) return false;",
  to_zero, erase)>;
def skipped_as_typed : GICombineRule<
  (defs root:$r), (match (G_CONSTANT $c, (i8 1)), (G_ADD $r, $x, $c)), (apply (GIReplaceReg $r, $x))>;

// LLVM wraps the number, so this matches an s8 zero.
def refuted_as_number_wraps : GICombineRule<
  (defs root:$r), (match (G_MUL $r, $x, 256)), (apply (G_SHL $r, $x, (GITypeOf<"$x"> 8)))>;

// $a may be either result, but $b only the second.
def refuted_as_either_result : GICombineRule<
  (defs root:$r), (match (G_UADDO $a, $b, $x, 0), (G_FREEZE i8:$r, $a)), (apply (G_FREEZE $r, $x))>;
def proved_by_results_types : GICombineRule<
  (defs root:$r), (match (G_UADDO i8:$a, i1:$b, $x, 0), (G_FREEZE $r, $a)), (apply (G_FREEZE $r, $x))>;
def proved_for_second_result : GICombineRule<
  (defs root:$r), (match (G_UADDO $a, $b, $x, 0), (G_OR i8:$r, $b, $y)), (apply (GIReplaceReg $r, $y))>;
def undecided_unless_result_is_known : GICombineRule<
  (defs root:$r), (match (G_UADDO $a, $b, $x, 0), (G_FREEZE i8:$r, $a), "return isResult(${a}, 0);"),
  (apply (G_FREEZE $r, $x))>;
def skipped_as_def_is_copied : GICombineRule<
  (defs root:$r), (match (G_UADDO $a, $b, $x, $y), (G_OR $r, $b, $z)),
  (apply (G_ICMP GITypeOf<"$r">:$t, 36, $a, $x), (G_OR $r, $t, $z))>;

// A type in the apply narrows the match.
def proved_by_applied_type : GICombineRule<
  (defs root:$r), (match (G_ROTL $r, $x, 32)), (apply (GIReplaceReg $r, i32:$x))>;
def proved_by_type_of_use : GICombineRule<
  (defs root:$r), (match (G_MUL i32:$r, $x, 2)), (apply (G_CONSTANT $t, (i32 1)), (G_SHL $r, $x, i32:$t))>;

// A new register has the type that its use implies.
def proved_with_inferred_extension : GICombineRule<
  (defs root:$r), (match (G_ZEXT $a, $x), (G_ZEXT $b, $a), (G_AND $r, $b, $y)),
  (apply (G_ZEXT $t, $x), (G_AND $r, $t, $y))>;
def proved_with_inferred_comparison : GICombineRule<
  (defs root:$r), (match (G_ICMP $a, $p, $x, $z), (G_AND $r, $a, $y)),
  (apply (G_ICMP $t, $p, $x, $z), (G_AND $r, $y, $t))>;
def skipped_as_not_inferred : GICombineRule<
  (defs root:$r), (match (G_ZEXT $r, $x)), (apply (G_ZEXT $t, $x), (COPY $r, $t))>;
def undecided_as_replaced_at_other_type : GICombineRule<
  (defs root:$r), (match (G_SEXT $a, $x), (G_TRUNC $r, $a)),
  (apply (G_FREEZE $t, $x), (GIReplaceReg $r, $t))>;

// LLVM would build an ill-formed constant.
def undecided_as_vector_constant : GICombineRule<
  (defs root:$r), (match (G_XOR $r, $x, $x)), (apply (G_CONSTANT $r, (GITypeOf<"$r"> 0)))>;
def undecided_as_narrow_constant : GICombineRule<
  (defs root:$r), (match (G_CONSTANT $c, $k), (G_ZEXT $r, $c)), (apply (G_CONSTANT $r, $k))>;
def undecided_as_wide_float : GICombineRule<
  (defs root:$r), (match (G_IMPLICIT_DEF $u), (G_UITOFP $d, $u):$r),
  (apply "Helper.replaceInstWithFConstant(*${r}, 0.0);")>;

def undecided_as_uses_change : Add<"return MRI.hasOneUse(${x}.getReg());",
  [{ LLT T = MRI.getType(${d}.getReg()); auto Sum = B.buildAdd(T, ${y}, ${x});
     B.buildXor(${d}, Sum, B.buildConstant(T, MRI.hasOneUse(${x}.getReg()) ? 0 : 1));
     ${r}->eraseFromParent(); }]>;
def undecided_as_short_wraps : Add<
  [{ LLT T = MRI.getType(${d}.getReg()); ${to} = ${x}.getReg(); if (!T.isVector()) return false;
     auto N = T.getNumElements(); N -= 3; return N > 60000; }], use_data>;
def undecided_as_still_optional : Add<
  [{ ${to} = ${x}.getReg(); auto C = getIConstantVRegSExtVal(${y}.getReg(), MRI);
     if (!C) return false; bool Z = *C == 0; C = 0; return C || Z; }], use_data>;
