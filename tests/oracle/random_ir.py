"""Random LLVM IR functions that have one defined result: no poison, no undef, one kind of NaN.

Each is `i64 f(ptr buffer, i64, i32, double)`. It works in the start of the buffer, and logs the
values that it computes in the rest.
"""

import random
import struct
from dataclasses import dataclass, replace
from typing import Callable

BUFFER_BYTES = 640
WORK_BYTES = 128
GLOBALS = """@numbers = constant {i8, [7 x i32], double, <4 x i16>, [16 x i8]} {i8 -3,
  [7 x i32] [i32 1, i32 -2, i32 300, i32 0, i32 65536, i32 -2147483648, i32 77], double 2.5,
  <4 x i16> <i16 1, i16 -1, i16 256, i16 9>, [16 x i8] c"fifteen letters\\00"}, align 8
"""
FLOAT_NAMES = {16: "half", 32: "float", 64: "double", 128: "fp128"}


@dataclass(frozen=True)
class Type:
    bits: int
    is_float: bool = False
    lanes: int = 0

    def __str__(self) -> str:
        element = FLOAT_NAMES[self.bits] if self.is_float else f"i{self.bits}"
        return f"<{self.lanes} x {element}>" if self.lanes else element

    def element(self) -> "Type":
        return replace(self, lanes=0)

    def integer(self, bits: int) -> "Type":
        return Type(bits, lanes=self.lanes)

    def size(self) -> int:
        return self.bits * max(self.lanes, 1) // 8


I1, I8, I32, I64 = Type(1), Type(8), Type(32), Type(64)
INTEGERS = [Type(bits) for bits in (1, 7, 8, 16, 24, 32, 32, 33, 64, 64, 128)] + [
    Type(8, lanes=8), Type(16, lanes=4), Type(32, lanes=2), Type(32, lanes=4), Type(64, lanes=2)]
FLOATS = [Type(bits, True) for bits in (16, 32, 32, 64, 64, 128)] + [
    Type(32, True, 2), Type(32, True, 4), Type(64, True, 2)]


class Function:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.lines: list[str] = []
        self.values = [(I64, "%a"), (I32, "%b"), (Type(64, True), "%c")]
        self.count = 0
        self.block = "entry"
        self.logged = WORK_BYTES
        self.types = rng.sample(INTEGERS, 3) + rng.sample(FLOATS, 2)

    def name(self, prefix: str) -> str:
        self.count += 1
        return f"{prefix}{self.count}"

    def emit(self, text: str) -> str:
        name = self.name("%v")
        self.lines.append(f"  {name} = {text}")
        return name

    def start(self, label: str) -> None:
        self.lines.append(f"{label}:")
        self.block = label

    def call(self, name: str, result: Type | str, *arguments: str) -> str:
        return self.emit(f"call {result} @llvm.{name}({', '.join(arguments)})")

    # ---- Operands ----

    def splat(self, t: Type, element: object) -> str:
        return f"splat ({t.element()} {element})" if t.lanes else str(element)

    def constant(self, t: Type) -> str:
        if t.lanes:
            lanes = (f"{t.element()} {self.constant(t.element())}" for _ in range(t.lanes))
            return f"<{', '.join(lanes)}>"
        if t.is_float and t.bits == 128:
            return f"0xL{0:016X}{self.rng.choice([0, 0x3FFF, 0xC000, 0x7FFF]) << 48:016X}"
        if t.is_float:
            number = self.rng.choice([0.0, -0.0, 0.5, -1.5, 2.5, 3.0, 1024.0, float("inf")])
            return f"0x{struct.unpack('Q', struct.pack('d', number))[0]:016X}"
        half = 1 << (t.bits - 1)
        pick = self.rng.choice([0, 1, -1, half, half - 1, 5, self.rng.getrandbits(t.bits)])
        return str((pick + half) % (2 * half) - half)

    def address(self, t: Type, base: str = "%buffer", room: int = WORK_BYTES) -> str:
        offset = str(self.rng.randrange(room - t.size() + 1))
        if self.rng.random() < 0.3:
            offset = self.emit(f"and i64 {self.operand(I64)}, {offset}")
        return self.emit(f"getelementptr inbounds i8, ptr {base}, i64 {offset}")

    def load(self, t: Type) -> str:
        stored = t.integer(-(-t.bits // 8) * 8) if t.bits % 8 else t
        base, room = self.rng.choice(
            [("%buffer", WORK_BYTES)] * 3 + [("%local", 32), ("@numbers", 64)])
        value = self.emit(f"load {stored}, ptr {self.address(stored, base, room)}, align 1")
        return self.settle(t, value) if stored == t else self.emit(f"trunc {stored} {value} to {t}")

    def operand(self, t: Type) -> str:
        known = [name for kind, name in self.values if kind == t]
        if known and self.rng.random() < 0.75:
            return self.rng.choice(known[-4:])
        if self.rng.random() < 0.4:
            return self.constant(t)
        self.values.append((t, self.load(t)))
        return self.values[-1][1]

    def typed(self, t: Type) -> str:
        return f"{t} {self.operand(t)}"

    def settle(self, t: Type, value: str) -> str:
        """Replaces any NaN, whose bits are the processor's choice, by one NaN."""
        if not t.is_float:
            return value
        nan = f"0xL{0:016X}7FFF800000000000" if t.bits == 128 else "0x7FF8000000000000"
        is_nan = self.emit(f"fcmp uno {t} {value}, {value}")
        return self.emit(f"select {t.integer(1)} {is_nan}, {t} {self.splat(t, nan)}, {t} {value}")

    def store(self, t: Type, value: str, address: Callable[[Type], str]) -> None:
        if t.bits % 8:
            wide = t.integer(-(-t.bits // 8) * 8)
            t, value = wide, self.emit(f"zext {t} {value} to {wide}")
        self.lines.append(f"  store {t} {value}, ptr {address(t)}, align 1")

    def log_address(self, t: Type) -> str:
        start = min(self.logged, BUFFER_BYTES - t.size())
        self.logged += t.size()
        return self.emit(f"getelementptr i8, ptr %buffer, i64 {start}")

    def keep(self, t: Type, value: str) -> None:
        self.values.append((t, value))
        self.store(t, value, self.log_address)

    # ---- Integers ----

    def amount(self, t: Type) -> str:
        return self.emit(f"urem {self.typed(t)}, {self.splat(t, t.bits)}")

    def arithmetic(self, t: Type) -> str:
        opcode = self.rng.choice(["add", "sub", "mul", "and", "or", "xor"])
        return self.emit(f"{opcode} {self.typed(t)}, {self.operand(t)}")

    def shift(self, t: Type) -> str:
        opcode = self.rng.choice(["shl", "lshr", "ashr", "ushl.sat", "sshl.sat"])
        if "." in opcode:
            return self.call(opcode, t, self.typed(t), f"{t} {self.amount(t)}")
        return self.emit(f"{opcode} {self.typed(t)}, {self.amount(t)}")

    def divide(self, t: Type) -> str:
        divisor = self.operand(t)
        above = self.emit(f"add {t} {divisor}, {self.splat(t, 1)}")
        unsafe = self.emit(f"icmp ult {t} {above}, {self.splat(t, 2)}")
        safe = self.splat(t, 3)
        divisor = self.emit(f"select {t.integer(1)} {unsafe}, {t} {safe}, {t} {divisor}")
        opcode = self.rng.choice(["udiv", "sdiv", "urem", "srem"])
        return self.emit(f"{opcode} {self.typed(t)}, {divisor}")

    def integer_intrinsic(self, t: Type) -> str:
        name = self.rng.choice(
            "smin smax umin umax uadd.sat sadd.sat usub.sat ssub.sat scmp ucmp fshl fshr ctpop "
            "bitreverse bswap ctlz cttz abs".split())
        name = "bitreverse" if name == "bswap" and t.bits % 16 else name
        if name in ("ctlz", "cttz", "abs"):
            return self.call(name, t, self.typed(t), "i1 false")
        count = 3 if "fsh" in name else 1 if name in ("ctpop", "bitreverse", "bswap") else 2
        return self.call(name, t, *(self.typed(t) for _ in range(count)))

    def overflow(self, t: Type) -> str:
        name = self.rng.choice("us") + self.rng.choice(["add", "sub", "mul"]) + ".with.overflow"
        pair = f"{{{t}, {t.integer(1)}}}"
        both = self.call(name, pair, self.typed(t), self.typed(t))
        self.keep(t.integer(1), self.emit(f"extractvalue {pair} {both}, 1"))
        return self.emit(f"extractvalue {pair} {both}, 0")

    # ---- Floats ----

    def float_arithmetic(self, t: Type) -> str:
        opcode = self.rng.choice(["fadd", "fsub", "fmul", "fdiv", "frem", "fneg"])
        if opcode == "fneg" or (opcode == "frem" and t.bits == 128):
            return self.emit(f"fneg {self.typed(t)}")
        return self.emit(f"{opcode} {self.typed(t)}, {self.operand(t)}")

    def float_intrinsic(self, t: Type) -> str:
        names = ["fabs", "copysign"]
        if t.bits in (32, 64):
            names += ("sqrt floor ceil trunc round roundeven rint nearbyint fma minimum maximum "
                      "minnum maxnum").split()
        name = self.rng.choice(names)
        count = 3 if name == "fma" else 2 if name[0] == "m" or name == "copysign" else 1
        value = self.call(name, t, *(self.typed(t) for _ in range(count)))
        # Of two zeros, minnum may give either.
        return self.emit(f"fadd {t} {value}, zeroinitializer") if "num" in name else value

    # ---- Any type ----

    def condition(self, lanes: int) -> str:
        t = self.rng.choice([t for t in self.types if t.lanes == lanes] or [I32])
        if not t.is_float:
            predicate = self.rng.choice("eq ne ult ule ugt uge slt sle sgt sge".split())
            return self.emit(f"icmp {predicate} {self.typed(t)}, {self.operand(t)}")
        if self.rng.random() < 0.2:
            classes = f"i32 {self.rng.randrange(1024)}"
            return self.call("is.fpclass", t.integer(1), self.typed(t), classes)
        predicate = self.rng.choice("oeq ogt oge olt ole one ord ueq ugt uge ult ule une".split())
        return self.emit(f"fcmp {predicate} {self.typed(t)}, {self.operand(t)}")

    def select(self, t: Type) -> str:
        lanes = self.rng.choice([0, t.lanes])
        condition = f"{Type(1, lanes=lanes)} {self.condition(lanes)}"
        return self.emit(f"select {condition}, {self.typed(t)}, {self.typed(t)}")

    def convert(self, t: Type) -> str:
        others = [other for other in INTEGERS + FLOATS if other != t]
        alike = [other for other in others if other.size() == t.size() and not other.bits % 8]
        if alike and not t.bits % 8 and self.rng.random() < 0.3:
            return self.emit(f"bitcast {self.typed(self.rng.choice(alike))} to {t}")
        source = self.rng.choice([o for o in others if o.lanes == t.lanes] or [t.integer(16)])
        sign = self.rng.choice("su")
        if source.is_float and not t.is_float:
            return self.call(f"fpto{sign}i.sat", t, self.typed(source))
        if source.is_float:
            opcode = "fpext" if source.bits < t.bits else "fptrunc"
        elif t.is_float:
            opcode = f"{sign}itofp"
        else:
            opcode = "trunc" if source.bits > t.bits else self.rng.choice(["zext", "sext"])
        return self.emit(f"{opcode} {self.typed(source)} to {t}")

    def index(self, t: Type) -> str:
        return f"i32 {self.emit(f'and {self.typed(I32)}, {t.lanes - 1}')}"

    def move_lanes(self, t: Type) -> str:
        element = t.element()
        self.keep(element, self.emit(f"extractelement {self.typed(t)}, {self.index(t)}"))
        if not t.is_float:
            name = self.rng.choice("add mul and or xor smin smax umin umax".split())
            self.keep(element, self.call(f"vector.reduce.{name}", element, self.typed(t)))
        if self.rng.random() < 0.5:
            operands = f"{self.typed(t)}, {self.typed(element)}, {self.index(t)}"
            return self.emit(f"insertelement {operands}")
        mask = ", ".join(f"i32 {self.rng.randrange(2 * t.lanes)}" for _ in range(t.lanes))
        operands = f"{self.typed(t)}, {self.typed(t)}, {t.integer(32)} <{mask}>"
        return self.emit(f"shufflevector {operands}")

    def compute(self, t: Type) -> None:
        makers = [self.select, self.convert] + [self.move_lanes] * (2 if t.lanes else 0)
        if t.is_float:
            makers += [self.float_arithmetic, self.float_intrinsic] * 2
        elif t.bits > 1:
            makers += [self.shift, self.divide, self.overflow] + [self.integer_intrinsic] * 2
        if not t.is_float:
            makers += [self.arithmetic]
        self.keep(t, self.settle(t, self.rng.choice(makers)(t)))

    # ---- Statements ----

    def write(self) -> None:
        t = self.rng.choice(self.types)
        base, room = self.rng.choice([("%buffer", WORK_BYTES), ("%local", 32)])
        kind = self.rng.random()
        if kind < 0.6:
            self.store(t, self.operand(t), lambda stored: self.address(stored, base, room))
        elif kind < 0.75:
            name = self.rng.choice("xchg add sub and nand or xor max min umax umin uinc_wrap "
                                   "udec_wrap usub_cond usub_sat".split())
            self.keep(I32, self.emit(f"atomicrmw {name} ptr %buffer, {self.typed(I32)} seq_cst"))
        else:
            size = self.emit(f"and {self.typed(I64)}, 15")
            to = self.address(Type(128), base, room)
            name, source = self.rng.choice(
                [("memset", self.typed(I8)), ("memmove", f"ptr {self.address(Type(128))}")])
            self.lines.append(f"  call void @llvm.{name}(ptr {to}, {source}, i64 {size}, i1 false)")

    def branch(self, depth: int) -> None:
        labels = [self.name("arm") for _ in range(self.rng.choice([2, 2, 2, 6]))]
        join, t = self.name("join"), self.rng.choice(self.types)
        if len(labels) == 2:
            condition = self.condition(0)
            self.lines.append(f"  br i1 {condition}, label %{labels[0]}, label %{labels[1]}")
        else:
            cases = " ".join(f"i32 {i}, label %{label}" for i, label in enumerate(labels[1:]))
            key = self.emit(f"and {self.typed(I32)}, 7")
            self.lines.append(f"  switch i32 {key}, label %{labels[0]} [{cases}]")
        visible, incoming = len(self.values), []
        for label in labels:
            self.start(label)
            self.statements(1 if len(labels) == 2 else 0, depth + 1)
            incoming.append(f"[{self.operand(t)}, %{self.block}]")
            self.lines.append(f"  br label %{join}")
            del self.values[visible:]
        self.start(join)
        self.keep(t, self.emit(f"phi {t} {', '.join(incoming)}"))

    def loop(self, depth: int) -> None:
        t = self.rng.choice(self.types)
        first, second = self.operand(t), self.operand(t)
        bound = self.emit(f"and {self.typed(I32)}, 7")
        head, latch, end = self.name("head"), self.name("latch"), self.name("end")
        counted, carried, entry = self.name("%n"), self.name("%n"), self.block
        self.lines.append(f"  br label %{head}")
        self.start(head)
        counter = self.emit(f"phi i32 [0, %{entry}], [{counted}, %{latch}]")
        newer = self.emit(f"phi {t} [{first}, %{entry}], [{carried}, %{latch}]")
        older = self.emit(f"phi {t} [{second}, %{entry}], [{newer}, %{latch}]")
        self.values += [(I32, counter), (t, newer), (t, older)]
        self.statements(1, depth + 1)
        self.compute(t)
        self.lines.append(f"  br label %{latch}")
        self.start(latch)
        self.lines.append(f"  {carried} = freeze {t} {self.values[-1][1]}")
        self.lines.append(f"  {counted} = add nuw nsw i32 {counter}, 1")
        again = self.emit(f"icmp ule i32 {counted}, {bound}")
        self.lines.append(f"  br i1 {again}, label %{head}, label %{end}")
        self.start(end)

    def statements(self, count: int, depth: int) -> None:
        for _ in range(count):
            kind = self.rng.random()
            if kind < 0.22 and depth < 2:
                self.rng.choice([self.branch, self.loop])(depth)
            elif kind < 0.35:
                self.write()
            else:
                self.compute(self.rng.choice(self.types))

    def text(self, name: str) -> str:
        self.start("entry")
        self.lines.append("  %local = alloca [32 x i8]")
        self.lines.append("  call void @llvm.memcpy(ptr %local, ptr %buffer, i64 32, i1 false)")
        self.statements(self.rng.randint(3, 7), 0)
        self.lines.append(f"  ret {self.typed(I64)}")
        header = f"define i64 @{name}(ptr %buffer, i64 %a, i32 %b, double %c) {{"
        return "\n".join([header, *self.lines, "}\n"])
