// A rule for each entry of tablegen/cxx/calls.txt that LLVM's own rules do not use, and for C++'s
// conversions. compare.py runs them in llc and in mirlab.

// Erases a subtraction for which the condition holds.
class Test<code condition, code before = ""> : GICombineRule<
  (defs root:$r),
  (match (wip_match_opcode G_SUB, G_PTR_ADD):$r,
         !strconcat([{ Register D = ${r}->getOperand(0).getReg(); LLT T = MRI.getType(D);
                       const MachineOperand &XOp = ${r}->getOperand(1);
                       const MachineOperand &YOp = ${r}->getOperand(2);
                       Register X = XOp.getReg(); Register Y = YOp.getReg();
                       unsigned N = T.getScalarSizeInBits(); }], before, "return ", condition, ";")),
  (apply [{ Helper.replaceInstWithUndef(*${r}); }])>;

// Replaces the difference of two constants by a number.
class Value<code value, code condition = "true"> : GICombineRule<
  (defs root:$r, int64_matchinfo:$value),
  (match (G_CONSTANT $x, $a), (G_CONSTANT $y, $b), (G_SUB $d, $x, $y):$r,
         !strconcat([{ const ConstantInt *I = ${a}.getCImm(); const APInt &P = I->getValue();
                       APInt Q = ${b}.getCImm()->getValue(); unsigned N = P.getBitWidth();
                       int64_t S = P.getSExtValue(); unsigned U = Q.getZExtValue();
                       if (!(}], condition, ")) return false; ${value} = ", value,
                    "; return true;")),
  (apply [{ Helper.replaceInstWithConstant(*${r}, ${value}); }])>;

class Build<code body, code condition = "true"> : GICombineRule<
  (defs root:$r),
  (match (G_SUB $d, $x, $y):$r, !strconcat("LLT T = MRI.getType(${d}.getReg()); return ", condition, ";")),
  (apply !strconcat([{ Register D = ${d}.getReg(); Register X = ${x}.getReg();
                       Register Y = ${y}.getReg(); LLT T = MRI.getType(D); }], body,
                    "; ${r}->eraseFromParent();"))>;

defvar tests = [
  "MRI.hasOneNonDBGUse(X)", "MRI.hasOneUse(Y)", "MRI.hasOneNonDBGUser(X)", "X == Y",
  "MRI.use_nodbg_empty(D)", "canReplaceReg(D, Y, MRI)",
  "${r}->getFlag(MachineInstr::NoSWrap)", "${r}->getOpcode() != TargetOpcode::G_SUB",
  "!(${r}->getFlags() & (MachineInstr::NoSWrap | MachineInstr::MIFlag::NoUWrap))",
  "T.isScalar()", "T.isVector()", "T.isFixedVector()", "T.isScalableVector()", "T.isPointer()",
  "T.isPointerVector()", "T.isPointerOrPointerVector()", "T.getSizeInBits() == 64", "N - 33 < 32",
  "T == LLT::scalar(32)", "T != LLT::fixed_vector(2, 32)",
  "T == LLT::fixed_vector(2, LLT::scalar(32))", "T.getScalarType() == LLT::scalar(32)",
  "T.isVector() && T.getNumElements() == 2 && T.getElementType().isScalar()",
  "T.isPointer() && T.getAddressSpace() == 0",
  "!T.isPointer() && T.changeElementSize(32) == T",
  "Helper.isLegal({TargetOpcode::G_MUL, {T}})", "Helper.isPreLegalize()",
  "Helper.isLegalOrBeforeLegalizer({TargetOpcode::G_SHL, {T, T}})",
  "Helper.isConstantLegalOrBeforeLegalizer(T)",
  "Helper.matchConstantOp(YOp, -1)", "Helper.matchConstantOp(YOp, 255)",
  "!Helper.matchConstantOp(YOp, -1)", "!Helper.matchConstantOp(YOp, 255)",
  "Helper.matchConstantOp(XOp, 0) || Helper.matchConstantOp(YOp, 1)",
  "Helper.matchOperandIsZero(*${r}, 2)", "!Helper.matchOperandIsUndef(*${r}, 2)",
  "!T.isPointer() && Helper.matchEqualDefs(XOp, YOp)", "!getIConstantVRegVal(Y, MRI)",
  "isGuaranteedNotToBePoison(Y, MRI)", "isGuaranteedNotToBeUndefOrPoison(Y, MRI)",
  "isKnownNeverNaN(Y, MRI)", "isKnownNeverSNaN(Y, MRI)", "isKnownToBeAPowerOfTwo(Y, MRI, VT)",
  "VT->getKnownZeroes(Y).popcount() > 3", "VT->getKnownOnes(Y) == 1", "VT->signBitIsZero(Y)",
  "VT->computeNumSignBits(Y) > 4", "VT->maskedValueIsZero(Y, APInt::getLowBitsSet(N, 2))",
  "VT->getKnownBits(Y).Zero.isNegative()", "VT->getKnownBits(Y).One.isZero()",
  "VT->getKnownBits(Y).getMaxValue().ult(16)", "VT->getKnownBits(Y).getMinValue().ugt(1)",
  "VT->getKnownBits(Y).isNonNegative()", "VT->getKnownBits(Y).isNegative()",
  "VT->getKnownBits(Y).isNonZero()", "VT->getKnownBits(Y).countMinLeadingZeros() > 4",
  "VT->getKnownBits(Y).countMinTrailingZeros() == 2"];
foreach i = !range(tests) in def test#i : Test<tests[i]>;

def found_directly : Test<"C && C->isOne()", "auto C = getIConstantVRegVal(Y, MRI);">;
def found_narrow : Test<"*C < 0", "auto C = getIConstantVRegSExtVal(Y, MRI); if (!C) return false;">;
def found_behind : Test<"C && C->Value == 1", "auto C = getIConstantVRegValWithLookThrough(Y, MRI);">;
def found_splat : Test<"C && C->isOne()", "std::optional<APInt> C = getIConstantSplatVal(Y, MRI);">;
def matched : Test<"mi_match(Y, MRI, m_ICst(C)) && C.isOne()", "APInt C;">;
def matched_splat : Test<"mi_match(Y, MRI, m_ICstOrSplat(C)) && C.isOne()", "APInt C;">;

defvar values = [
  "I->isZero()", "I->isOne()", "I->isMinusOne()", "I->isNegative()", "I->getZExtValue()",
  "I->getSExtValue() < 0", "P.isZero()", "P.isOne()", "P.isAllOnes()", "P.isMaxValue()",
  "P.isNegative()", "P.isSignBitSet()", "P.isNonNegative()", "P.isSignBitClear()",
  "P.isStrictlyPositive()", "P.isSignMask()", "P.isMinSignedValue()", "P.isMaxSignedValue()",
  "P.isPowerOf2()", "P.isNegatedPowerOf2()", "P.isMask()", "P.popcount()", "P.countr_zero()",
  "P.countl_zero()", "P.countr_one()", "P.countl_one()", "P.getActiveBits()", "P.logBase2()",
  "P.exactLogBase2()", "P == Q", "P.ne(Q)", "P.ult(Q)", "P.ule(Q)", "P.ugt(Q)", "P.uge(Q)",
  "P.slt(Q)", "P.sle(Q)", "P.sgt(Q)", "P.sge(Q)", "P.isSubsetOf(Q)", "P.intersects(Q)",
  "APInt::isSameValue(P, Q.zext(128))", "P == 255", "P == -1", "P != 1", "P.ult(4)", "P.ule(4)", "P.ugt(4)", "P.uge(-1)", "P.slt(-1)",
  "P.sgt(1)", "isPowerOf2_32(S)", "isPowerOf2_64(S)",
  "S < U", "int(S) < U", "(unsigned)S > 7", "U - 2 < 3", "~U", "-U", "~S", "S * U", "S & -4",
  "S ^ U", "S | 0x80000000", "U / 3", "U % N", "S >> 1", "U >> 1", "U << 31", "1ULL << (U & 63)",
  "S < 0 ? -1 : U", "static_cast<int32_t>(U) < 0", "010 + N", "-1 < 0xffffffff"];
foreach i = !range(values) in def value#i : Value<values[i]>;

defvar constants = [
  "~P", "-P", "P + Q", "P - Q", "P * Q", "P & Q", "P | Q", "P ^ Q", "P + -1", "P - 3", "P & -2",
  "P.shl(Q)", "P << Q", "P.lshr(Q)", "P.shl(3)", "P.lshr(N)", "P.zext(128)", "P.sext(128)",
  "P.trunc(4)", "P.zextOrTrunc(16)", "P.sextOrTrunc(16)", "APInt(N, 200)", "APInt::getZero(N)",
  "APInt::getAllOnes(N)", "APInt::getSignMask(N)", "APInt::getOneBitSet(N, 7)",
  "APInt::getLowBitsSet(N, N)", "APInt::getHighBitsSet(N, 3)"];
foreach i = !range(constants) in {
  def low#i : Value<!strconcat("(", constants[i], ").getSExtValue()")>;
  def high#i : Value<!strconcat("(", constants[i], ").popcount()")>;
}

defvar builds = [
  "B.buildInstr(TargetOpcode::G_ADD, {D}, {X, Y}, ${r}->getFlags() & ~MachineInstr::NoUWrap)",
  "B.buildConstant(D, -2)", "B.buildConstant(D, APInt::getSignMask(T.getScalarSizeInBits()))",
  "B.buildUndef(D)", "B.buildCopy(D, Y)", "B.buildNot(D, Y)", "B.buildSExtInReg(D, X, 3)",
  "B.buildZExtInReg(D, X, 3)", "B.buildLShr(D, X, B.buildConstant(T, 2), MachineInstr::IsExact)",
  "B.buildZExtOrTrunc(D, B.buildSExtOrTrunc(T.changeElementSize(32), X))",
  "B.buildAnyExtOrTrunc(D, B.buildFreeze(T, X).getReg(0))",
  "B.buildSelect(D, B.buildICmp(CmpInst::getInversePredicate(CmpInst::ICMP_ULT), T.changeElementSize(1), X, Y), X, Y)",
  "B.buildSExt(D, B.buildICmp(CmpInst::getSwappedPredicate(CmpInst::ICMP_SLE), T.changeElementSize(1), X, Y))",
  "Register R = MRI.createGenericVirtualRegister(T); B.buildFreeze(R, Y); B.buildSMin(D, R, X)",
  "MachineIRBuilder Plain(*MRI.getVRegDef(D)); Plain.buildAdd(D, X, Plain.buildConstant(T, 1))",
  "Helper.replaceRegWith(MRI, D, Y)"];
foreach i = !range(builds) in def build#i : Build<builds[i]>;

def negates : GICombineRule<
  (defs root:$r, build_fn_matchinfo:$build),
  (match (G_MUL $d, $x, $y):$r,
         [{ Register D = ${d}.getReg(); Register X = ${x}.getReg();
            ${build} = [=](MachineIRBuilder &MIB) { MIB.buildNeg(D, X); };
            return true; }]),
  (apply [{ Helper.applyBuildFn(*${r}, ${build}); }])>;

// What llvm-tblgen itself makes of a pattern.
def wraps_number : GICombineRule<(defs root:$d), (match (G_SUB $d, $x, 255)), (apply (G_ADD $d, $x, 300))>;
def literal_number : GICombineRule<
  (defs root:$d), (match (G_CONSTANT $y, -1), (G_SUB $d, $x, $y)), (apply (G_ADD $d, $x, $x))>;
def counts_uses : GICombineRule<
  (defs root:$d), (match (G_AND $y, $a, $b), (G_SUB $d, $x, $y), [{ return MRI.hasOneUse(${y}.getReg()); }]),
  (apply (G_MUL $d, $x, $y))>;
def combines : GICombineRule<
  (defs root:$d),
  (combine (G_SUB $d, $x, $y):$mi,
           [{ if (!Helper.matchOperandIsUndef(*${mi}, 2)) return false;
              Helper.replaceSingleDefInstWithOperand(*${mi}, 1); return true; }])>;

def number_wraps : GICombineRule<
  (defs root:$d), (match (G_SUB $d, $x, 260)), (apply (GIReplaceReg $d, $x))>;
def applied_type : GICombineRule<
  (defs root:$d), (match (G_SUB $d, $x, $y)), (apply (GIReplaceReg $d, i32:$x))>;
