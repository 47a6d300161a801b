#include "llvm/ADT/APFloat.h"
#include "llvm/CodeGen/GlobalISel/CombinerHelper.h"
#include "llvm/CodeGen/GlobalISel/GISelValueTracking.h"
#include "llvm/CodeGen/GlobalISel/LegalizerInfo.h"
#include "llvm/CodeGen/GlobalISel/MachineIRBuilder.h"
#include "llvm/CodeGen/GlobalISel/Utils.h"
#include "llvm/CodeGen/LowLevelTypeUtils.h"
#include "llvm/CodeGen/TargetLowering.h"
#include "llvm/IR/Instructions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Target/TargetMachine.h"

//@ getMRI
inline const MachineRegisterInfo &getMRI(const MachineOperand &Op) {
  return Op.getParent()->getMF()->getRegInfo();
}

//@ isDirect
/// Whether no copy or hint stands between each operand and its instruction.
template <typename... Operands> bool isDirect(const Operands &...Ops) {
  return (
      (getSrcRegIgnoringCopies(Ops.getReg(), getMRI(Ops)) == Ops.getReg()) &&
      ...);
}

//@ isSame
/// Whether all are one register, and not merely copies of one.
template <typename... Operands>
bool isSame(const MachineOperand &First, const Operands &...Others) {
  return ((First.getReg() == Others.getReg()) && ...);
}

//@ isOnlyUse
/// Whether an operand is the one use of its value, on both sides of any copies.
inline bool isOnlyUse(const MachineOperand &Use) {
  const MachineRegisterInfo &MRI = getMRI(Use);
  return MRI.hasOneNonDBGUse(Use.getReg()) &&
         MRI.hasOneNonDBGUse(getSrcRegIgnoringCopies(Use.getReg(), MRI));
}

//@ isResult
/// Whether an operand reads that result of its instruction.
inline bool isResult(const MachineOperand &Use, unsigned Index) {
  auto Def = getDefSrcRegIgnoringCopies(Use.getReg(), getMRI(Use));
  return Def->MI->getOperand(Index).getReg() == Def->Reg;
}

//@ isGeneric
/// Whether an operand of a COPY is a whole register that has a type.
inline bool isGeneric(const MachineOperand &Op) {
  return !Op.getSubReg() && getMRI(Op).getType(Op.getReg()).isValid();
}

//@ hasFlags
inline bool hasFlags(uint32_t Flags, uint32_t Wanted) {
  return (Flags & Wanted) == Wanted;
}

//@ getGrantedFlags
/// The flags that every instruction counts as having.
inline uint32_t getGrantedFlags(const MachineFunction &MF) {
  return MF.getTarget().Options.AllowFPOpFusion == FPOpFusion::Fast
             ? MachineInstr::FmContract
             : MachineInstr::NoFlags;
}

//@ Number
/// A signed integer that never wraps.
struct Number {
  APInt Bits;

  Number(int64_t Value) : Bits(64, Value, /*isSigned=*/true) {}
  explicit Number(const APInt &Signed)
      : Bits(Signed.sextOrTrunc(Signed.getSignificantBits())) {}

  template <typename Fn> static auto widen(Number A, Number B, Fn Op) {
    unsigned Width = A.Bits.getBitWidth() + B.Bits.getBitWidth();
    return Op(A.Bits.sext(Width), B.Bits.sext(Width));
  }
  friend Number operator+(Number A, Number B) {
    return Number(widen(A, B, std::plus<>()));
  }
  friend Number operator-(Number A, Number B) {
    return Number(widen(A, B, std::minus<>()));
  }
  friend Number operator*(Number A, Number B) {
    return Number(widen(A, B, std::multiplies<>()));
  }
  friend Number operator&(Number A, Number B) {
    return Number(widen(A, B, std::bit_and<>()));
  }
  friend Number operator|(Number A, Number B) {
    return Number(widen(A, B, std::bit_or<>()));
  }
  friend Number operator^(Number A, Number B) {
    return Number(widen(A, B, std::bit_xor<>()));
  }
  friend bool operator==(Number A, Number B) { return (A - B).Bits.isZero(); }
  friend bool operator!=(Number A, Number B) { return !(A == B); }
  friend bool operator<(Number A, Number B) {
    return (A - B).Bits.isNegative();
  }
  friend bool operator>=(Number A, Number B) { return !(A < B); }
};

//@ asSigned
inline Number asSigned(const APInt &C) { return Number(C); }

//@ asUnsigned
inline Number asUnsigned(const APInt &C) {
  return Number(C.zext(C.getBitWidth() + 1));
}

//@ wrap
inline APInt wrap(unsigned Width, Number N) {
  return N.Bits.sextOrTrunc(Width);
}

//@ fitsSigned
inline bool fitsSigned(unsigned Width, Number N) {
  return N.Bits.isSignedIntN(Width);
}

//@ fitsUnsigned
inline bool fitsUnsigned(unsigned Width, Number N) {
  return N >= 0 && N.Bits.isIntN(Width);
}

//@ isValue
/// Whether C is N, read as either signed or unsigned.
inline bool isValue(const APInt &C, Number N) {
  return asSigned(C) == N || asUnsigned(C) == N;
}

//@ quotient
inline Number quotient(Number A, Number B, bool &NoValue) {
  NoValue |= B == 0;
  return B == 0 ? 0 : Number::widen(A, B, [](APInt X, APInt Y) {
    return Number(X.sdiv(Y));
  });
}

//@ modulo
inline Number modulo(Number A, Number B, bool &NoValue) {
  return A - quotient(A, B, NoValue) * B;
}

//@ shiftAmount
/// An amount that is negative or too large shifts everything out.
inline unsigned shiftAmount(unsigned Width, Number N) {
  return N < 0 ? Width : N.Bits.getLimitedValue(Width);
}

//@ shiftLeft
inline APInt shiftLeft(const APInt &C, Number N) {
  return C.shl(shiftAmount(C.getBitWidth(), N));
}

//@ shiftRight
inline APInt shiftRight(const APInt &C, Number N) {
  return C.lshr(shiftAmount(C.getBitWidth(), N));
}

//@ lowBits
inline APInt lowBits(unsigned Width, Number N) {
  return APInt::getLowBitsSet(Width, shiftAmount(Width, N));
}

//@ atCommonWidth
/// Zero-extends the narrower operand.
template <typename Fn>
APInt atCommonWidth(const APInt &A, const APInt &B, Fn Op) {
  unsigned Width = std::max(A.getBitWidth(), B.getBitWidth());
  return Op(A.zext(Width), B.zext(Width));
}

//@ toSize
/// A width, or a number of lanes.
inline unsigned toSize(Number N, bool &NoValue) {
  bool Fits = N >= 1 && N < 65536;
  NoValue |= !Fits;
  return Fits ? N.Bits.getZExtValue() : 1;
}

//@ getLaneCount
inline unsigned getLaneCount(LLT Ty) {
  return Ty.isVector() ? Ty.getElementCount().getKnownMinValue() : 1;
}

//@ getAddressSpace
inline unsigned getAddressSpace(LLT Ty) {
  return Ty.isPointerOrPointerVector() ? Ty.getAddressSpace() : 0;
}

//@ getResizeOpcode
/// The cast of that family which the types need, or COPY.
inline unsigned getResizeOpcode(unsigned Family, LLT To, LLT From) {
  using namespace TargetOpcode;
  if (Family == G_BITCAST) {
    if (To.isPointerOrPointerVector() != From.isPointerOrPointerVector())
      return To.isPointerOrPointerVector() ? G_INTTOPTR : G_PTRTOINT;
    return To == From ? COPY : G_BITCAST;
  }
  if (To.getScalarSizeInBits() == From.getScalarSizeInBits())
    return COPY;
  if (To.getScalarSizeInBits() > From.getScalarSizeInBits())
    return Family;
  return Family == G_FPEXT ? G_FPTRUNC : G_TRUNC;
}

//@ convertExactly
inline bool convertExactly(APFloat &F, const fltSemantics &Format) {
  bool LosesInfo;
  F.convert(Format, APFloat::rmNearestTiesToEven, &LosesInfo);
  return !LosesInfo;
}

//@ isFloat
inline bool isFloat(const APFloat &F, double Literal) {
  APFloat Wanted(Literal);
  return convertExactly(Wanted, F.getSemantics()) && F.bitwiseIsEqual(Wanted);
}

//@ getFloatFormat
inline const fltSemantics &getFloatFormat(LLT Ty, bool &NoValue) {
  for (const fltSemantics *Format :
       {&APFloat::IEEEhalf(), &APFloat::IEEEsingle(), &APFloat::IEEEdouble(),
        &APFloat::x87DoubleExtended(), &APFloat::IEEEquad()})
    if (APFloat::getSizeInBits(*Format) == Ty.getScalarSizeInBits() &&
        !Ty.isPointerOrPointerVector())
      return *Format;
  NoValue = true;
  return APFloat::IEEEdouble();
}

//@ toFloat
/// The constant for a lane of Ty. A literal must convert exactly.
inline APFloat toFloat(LLT Ty, double Literal, bool &NoValue) {
  APFloat F(Literal);
  NoValue |= !convertExactly(F, getFloatFormat(Ty, NoValue));
  return F;
}
inline APFloat toFloat(LLT Ty, const APFloat &F, bool &NoValue) {
  NoValue |=
      APFloat::getSizeInBits(F.getSemantics()) != Ty.getScalarSizeInBits();
  return F;
}

//@ negated
inline APFloat negated(const APFloat &F, bool &NoValue) {
  NoValue |= &F.getSemantics() == &APFloat::PPCDoubleDouble();
  return neg(F);
}

//@ foldFloat
inline APFloat foldFloat(unsigned Opcode, LLT Ty, ArrayRef<APFloat> Ops,
                         bool &NoValue) {
  using namespace TargetOpcode;
  const auto Rounding = APFloat::rmNearestTiesToEven;
  APFloat F = Ops[0];
  unsigned Width = APFloat::getSizeInBits(F.getSemantics());
  unsigned Wanted = Ty.getScalarSizeInBits();
  bool IsCast = Opcode == G_FPEXT || Opcode == G_FPTRUNC;
  NoValue |= Opcode == G_FPEXT     ? Wanted <= Width
             : Opcode == G_FPTRUNC ? Wanted >= Width
                                   : Wanted != Width;
  NoValue |=
      Ops.size() != (Opcode == G_FMA || Opcode == G_FMAD              ? 3
                     : IsCast || Opcode == G_FNEG || Opcode == G_FABS ? 1
                                                                      : 2);
  for (const APFloat &Op : Ops)
    NoValue |= &Op.getSemantics() != &F.getSemantics() ||
               &Op.getSemantics() == &APFloat::PPCDoubleDouble();
  if (NoValue)
    return F;
  switch (Opcode) {
  case G_FNEG:
    return neg(F);
  case G_FABS:
    return abs(F);
  case G_FADD:
    return F + Ops[1];
  case G_FSUB:
    return F - Ops[1];
  case G_FMUL:
    return F * Ops[1];
  case G_FDIV:
    return F / Ops[1];
  case G_FMAD:
    return F * Ops[1] + Ops[2];
  case G_FMA:
    F.fusedMultiplyAdd(Ops[1], Ops[2], Rounding);
    return F;
  default:
    convertExactly(F, getFloatFormat(Ty, NoValue));
    return F;
  }
}

//@ foldDivision
/// A division by zero gives what SMT-LIB says, as it did in the proof.
inline APInt foldDivision(unsigned Opcode, const APInt &A, const APInt &B) {
  using namespace TargetOpcode;
  if (Opcode == G_UREM || Opcode == G_SREM)
    return B.isZero() ? A : Opcode == G_UREM ? A.urem(B) : A.srem(B);
  if (B.isZero())
    return Opcode == G_SDIV && A.isNegative() ? B + 1 : B - 1;
  return Opcode == G_UDIV ? A.udiv(B) : A.sdiv(B);
}

//@ foldByteSwap
inline APInt foldByteSwap(const APInt &C, bool &NoValue) {
  NoValue |= C.getBitWidth() % 16 != 0;
  return NoValue ? C : C.byteSwap();
}

//@ foldCast
inline APInt foldCast(unsigned Opcode, unsigned Width, const APInt &C,
                      bool &NoValue) {
  NoValue |= Opcode == TargetOpcode::G_TRUNC ? Width >= C.getBitWidth()
                                             : Width <= C.getBitWidth();
  return Opcode == TargetOpcode::G_SEXT ? C.sextOrTrunc(Width)
                                        : C.zextOrTrunc(Width);
}

//@ holds
inline bool holds(CmpInst::Predicate P, const APInt &A, const APInt &B,
                  bool &NoValue) {
  NoValue |= !CmpInst::isIntPredicate(P) || A.getBitWidth() != B.getBitWidth();
  return !NoValue && ICmpInst::compare(A, B, P);
}
inline bool holds(CmpInst::Predicate P, const APFloat &A, const APFloat &B,
                  bool &NoValue) {
  NoValue |= !CmpInst::isFPPredicate(P) ||
             &A.getSemantics() != &B.getSemantics() ||
             &A.getSemantics() == &APFloat::PPCDoubleDouble();
  return !NoValue && FCmpInst::compare(A, B, P);
}

//@ isDecided
/// Whether a comparison has one outcome, given the known zeros and ones.
inline bool isDecided(CmpInst::Predicate P, const APInt &X0, const APInt &X1,
                      const APInt &Y0, const APInt &Y1, bool &NoValue) {
  NoValue |= !CmpInst::isIntPredicate(P) ||
             !all_equal({X0.getBitWidth(), X1.getBitWidth(), Y0.getBitWidth(),
                         Y1.getBitWidth()});
  KnownBits X, Y;
  std::tie(X.Zero, X.One, Y.Zero, Y.One) = std::tie(X0, X1, Y0, Y1);
  return !NoValue && ICmpInst::compare(X, Y, P).has_value();
}

//@ findConst
/// Where a constant may be. By default it is a scalar behind copies and casts,
/// or a splat whose lanes may also be behind a G_ANYEXT.
enum ConstSearch : unsigned {
  Direct = 1 << 0,    ///< A scalar is behind nothing.
  ViaCopies = 1 << 1, ///< A scalar is behind copies only.
  ViaAnyExt = 1 << 2, ///< A scalar may be behind a G_ANYEXT too.
  NoAnyExt = 1 << 3,  ///< No lane is, so the register holds just the constant.
  Scalar = 1 << 4,
  Splat = 1 << 5,
  Loose = 1 << 6,  ///< Some lanes may be undef.
  Narrow = 1 << 7, ///< It has at most 64 bits.
  Raw = 1 << 8,    ///< The bits of a float count as an integer.
};

struct FoundConst {
  const MachineOperand *Literal = nullptr;
  APInt Bits = APInt(); ///< Of one lane of the register.

  bool isInt() const { return Literal && Literal->isCImm(); }
  bool isFloat() const {
    if (!Literal || !Literal->isFPImm())
      return false;
    APInt Own = Literal->getFPImm()->getValueAPF().bitcastToAPInt();
    return Own.getBitWidth() == Bits.getBitWidth() && Own == Bits;
  }
};

/// Unlike getIConstantVRegValWithLookThrough, it stops at a cast whose flags
/// make poison of the constant.
inline FoundConst findScalarConst(Register Reg, const MachineRegisterInfo &MRI,
                                  unsigned Search) {
  using namespace TargetOpcode;
  LLT Ty = MRI.getType(Reg);
  if (!Ty.isValid() || Ty.isVector())
    return {};
  const MachineInstr *Def =
      Search & ViaCopies ? getDefIgnoringCopies(Reg, MRI) : MRI.getVRegDef(Reg);
  unsigned Opcode = Def->getOpcode();
  if (Opcode == G_CONSTANT)
    return {&Def->getOperand(1), Def->getOperand(1).getCImm()->getValue()};
  if (Opcode == G_FCONSTANT)
    return {&Def->getOperand(1),
            Def->getOperand(1).getFPImm()->getValueAPF().bitcastToAPInt()};
  bool IsPassed =
      Opcode == G_ANYEXT
          ? Search & ViaAnyExt
          : is_contained({COPY, G_TRUNC, G_SEXT, G_ZEXT, G_INTTOPTR}, Opcode);
  if (!IsPassed || Search & (Direct | ViaCopies))
    return {};
  FoundConst C = findScalarConst(Def->getOperand(1).getReg(), MRI, Search);
  unsigned Width = Ty.getScalarSizeInBits();
  if (!C.Literal ||
      (Def->getFlag(MachineInstr::NoUWrap) && !C.Bits.isIntN(Width)) ||
      (Def->getFlag(MachineInstr::NoSWrap) && !C.Bits.isSignedIntN(Width)) ||
      (Def->getFlag(MachineInstr::NonNeg) && C.Bits.isNegative()))
    return {};
  return {C.Literal, Opcode == G_SEXT || Opcode == G_ANYEXT
                         ? C.Bits.sext(Width)
                         : C.Bits.zextOrTrunc(Width)};
}

inline FoundConst findSplatConst(Register Reg, const MachineRegisterInfo &MRI,
                                 unsigned Search) {
  using namespace TargetOpcode;
  const MachineInstr *Def = getDefIgnoringCopies(Reg, MRI);
  if (!is_contained({G_BUILD_VECTOR, G_BUILD_VECTOR_TRUNC, G_CONCAT_VECTORS},
                    Def->getOpcode()))
    return {};
  FoundConst First;
  for (const MachineOperand &Part : Def->uses()) {
    if (Search & Loose &&
        MRI.getVRegDef(Part.getReg())->getOpcode() == G_IMPLICIT_DEF)
      continue;
    FoundConst C = Def->getOpcode() == G_CONCAT_VECTORS
                       ? findSplatConst(Part.getReg(), MRI, Search)
                       : findScalarConst(Part.getReg(), MRI,
                                         Search & NoAnyExt ? 0 : ViaAnyExt);
    if (!C.Literal || (First.Literal && C.Bits != First.Bits))
      return {};
    if (!First.Literal)
      First = C;
  }
  return {First.Literal,
          First.Bits.zextOrTrunc(MRI.getType(Reg).getScalarSizeInBits())};
}

inline FoundConst findConst(Register Reg, const MachineRegisterInfo &MRI,
                            unsigned Search) {
  LLT Ty = MRI.getType(Reg);
  if (Search & (Ty.isVector() ? Scalar : Splat) ||
      (Search & Narrow && Ty.getScalarSizeInBits() > 64))
    return {};
  return Ty.isVector() ? findSplatConst(Reg, MRI, Search)
                       : findScalarConst(Reg, MRI, Search);
}

//@ matchConst
/// Binds the constant that an operand, or each of its lanes, holds.
inline bool matchConst(const MachineOperand &Op, APInt &C,
                       unsigned Search = 0) {
  FoundConst Found = findConst(Op.getReg(), getMRI(Op), Search);
  C = Found.Bits;
  return Search & Raw ? Found.Literal != nullptr : Found.isInt();
}
inline bool matchConst(const MachineOperand &Op, APFloat &F,
                       unsigned Search = 0) {
  FoundConst Found = findConst(Op.getReg(), getMRI(Op), Search);
  if (Found.isFloat())
    F = Found.Literal->getFPImm()->getValueAPF();
  return Found.isFloat();
}

//@ isConst
inline bool isConst(const MachineOperand &Op, Number N, unsigned Search = 0) {
  APInt C;
  return matchConst(Op, C, Search) && isValue(C, N);
}

//@ isFloatConst
inline bool isFloatConst(const MachineOperand &Op, double Literal,
                         unsigned Search = 0) {
  APFloat F(0.0);
  return matchConst(Op, F, Search) && isFloat(F, Literal);
}

//@ buildSplatConst
/// LLVM's builders cannot all splat a constant over a scalable vector.
template <typename Value>
MachineInstrBuilder buildSplatConst(MachineIRBuilder &B, const DstOp &Res,
                                    const Value &C) {
  auto Build = [&](const DstOp &To) {
    if constexpr (std::is_same_v<Value, APFloat>)
      return B.buildFConstant(To, C);
    else
      return B.buildConstant(To, C);
  };
  LLT Ty = Res.getLLTTy(*B.getMRI());
  return Ty.isScalableVector()
             ? B.buildSplatVector(Res, Build(Ty.getElementType()))
             : Build(Res);
}

//@ hasOpcode
inline bool hasOpcode(const MachineInstr *MI, ArrayRef<unsigned> Opcodes) {
  return MI && is_contained(Opcodes, MI->getOpcode());
}

//@ hasConstLanes
inline bool hasConstLanes(Register Reg, const MachineRegisterInfo &MRI,
                          bool Float) {
  auto IsConst = [&](Register Lane) {
    FoundConst C = findConst(Lane, MRI, Scalar);
    return Float ? C.isFloat() : C.isInt();
  };
  const MachineInstr *Def = getDefIgnoringCopies(Reg, MRI);
  if (!hasOpcode(Def,
                 {TargetOpcode::G_BUILD_VECTOR, TargetOpcode::G_SPLAT_VECTOR}))
    return IsConst(Reg);
  return all_of(Def->uses(), [&](auto &Op) { return IsConst(Op.getReg()); });
}

//@ countUses
inline unsigned countUses(Register Reg, const MachineRegisterInfo &MRI) {
  return range_size(MRI.use_nodbg_operands(Reg));
}

//@ isUsedBy
inline bool isUsedBy(Register Reg, unsigned Opcode,
                     const MachineRegisterInfo &MRI) {
  return any_of(MRI.use_instructions(Reg),
                [&](auto &MI) { return MI.getOpcode() == Opcode; });
}

//@ isOnlyStored
inline bool isOnlyStored(Register Reg, const MachineRegisterInfo &MRI) {
  return all_of(MRI.use_nodbg_instructions(Reg),
                [](auto &MI) { return MI.mayStore(); });
}

//@ holdSameValue
/// Stricter than CombinerHelper::matchEqualDefs, which ignores flags and hints,
/// and takes two freezes of one value to agree.
inline bool holdSameValue(Register A, Register B,
                          const MachineRegisterInfo &MRI) {
  auto Source = [&](Register Reg) {
    while (MRI.getVRegDef(Reg)->isCopy() &&
           MRI.getType(MRI.getVRegDef(Reg)->getOperand(1).getReg()).isValid())
      Reg = MRI.getVRegDef(Reg)->getOperand(1).getReg();
    return Reg;
  };
  const MachineInstr &X = *MRI.getVRegDef(Source(A));
  const MachineInstr &Y = *MRI.getVRegDef(Source(B));
  if (&X == &Y)
    return A == B;
  if (X.getFlags() != Y.getFlags() ||
      !X.isIdenticalTo(Y, MachineInstr::IgnoreVRegDefs) ||
      X.getOpcode() == TargetOpcode::G_FREEZE ||
      isPreISelGenericOptimizationHint(X.getOpcode()) || X.mayLoadOrStore() ||
      X.isCall() || X.hasUnmodeledSideEffects() ||
      ((X.isPHI() || X.isConvergent()) && X.getParent() != Y.getParent()))
    return false;
  return all_of(zip(X.operands(), Y.operands()), [&](auto Pair) {
    auto &[P, Q] = Pair;
    return !P.isReg() ||
           (P.getReg().isVirtual() &&
            MRI.getType(P.getReg()) == MRI.getType(Q.getReg()) &&
            (P.getReg() == Source(A)) == (Q.getReg() == Source(B)));
  });
}

//@ isFMADLegal
/// The hook may only be asked about these.
inline bool isFMADLegal(const MachineInstr &MI, LLT Ty) {
  using namespace TargetOpcode;
  return hasOpcode(&MI, {G_FADD, G_FSUB, G_FMUL}) &&
         MI.getMF()->getSubtarget().getTargetLowering()->isFMADLegal(MI, Ty);
}

//@ hasFeature
inline bool hasFeature(const MachineFunction &MF, StringRef Name) {
  const TargetSubtargetInfo &STI = MF.getSubtarget();
  return any_of(STI.getAllProcessorFeatures(), [&](auto &Feature) {
    return Name == Feature.Key && STI.hasFeature(Feature.Value);
  });
}

//@ isForTarget
inline bool isForTarget(const MachineFunction &MF, StringRef Name) {
  return Name == MF.getTarget().getTarget().getBackendName();
}
