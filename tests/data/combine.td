// Rules for tests/cli/tablegen.sh. It reads combine.json, which tests/oracle/tablegen/dump.py
// makes from this file.

def keeps_root_flags : GICombineRule<
  (defs root:$r),
  (match (G_XOR $n, $x, -1), (G_ADD $r, $n, 1)),
  (apply (G_SUB $r, 0, $x))>;

def clears_flags_in_vain : GICombineRule<
  (defs root:$r),
  (match (G_MUL $r, $x, -1)),
  (apply (G_SUB $r, 0, $x, (MIFlags (not NoUWrap))))>;

def refuses_flags : GICombineRule<
  (defs root:$r),
  (match (G_MUL $r, $x, -1, (MIFlags (not NoUWrap)))),
  (apply (G_SUB $r, 0, $x))>;

def absorbing : GICombinePatFrag<
  (outs root:$r), (ins $x),
  [(pattern (G_AND $r, $x, $inner), (G_OR $inner, $x, $y)),
   (pattern (G_OR $r, $x, $inner), (G_AND $inner, $x, $y))]>;

def absorbs : GICombineRule<
  (defs root:$d),
  (match (absorbing $d, $y)),
  (apply (GIReplaceReg $d, $y))>;

def masks_a_byte : GICombineRule<
  (defs root:$top),
  (match (G_TRUNC i8:$t, i32:$x), (G_ZEXT i32:$r, $t):$top),
  (apply (G_AND $r, $x, $mask), (G_CONSTANT GITypeOf<"$x">:$mask, 255))>;

def has_code : GICombineRule<
  (defs root:$r),
  (match (G_ADD $r, $x, $y), [{ return isCheap(${y}); }]),
  (apply (GIReplaceReg $r, $x))>;

def has_load : GICombineRule<
  (defs root:$r),
  (match (G_LOAD $v, $p), (G_FREEZE $r, $v)),
  (apply (GIReplaceReg $r, $v))>;
