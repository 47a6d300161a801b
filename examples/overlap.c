// LLVM 22 joins the two loads into one of four bytes, although they overlap.
typedef unsigned short __attribute__((aligned(1), may_alias)) half;

unsigned pair(const char *p) {
  unsigned low = *(const half *)p, high = *(const half *)(p + 1);
  return low | high << 16;
}
