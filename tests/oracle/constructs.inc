// C that reaches the corners of a back end, as input for verify_real_code.py. It is never run.
#include <stdarg.h>
#include <stdint.h>

typedef int Ints __attribute__((vector_size(16)));
typedef uint8_t Bytes __attribute__((vector_size(8)));
typedef float Floats __attribute__((vector_size(32)));
typedef struct {
  long fields[9];
} Large;
typedef struct {
  int low : 3, middle : 17;
  unsigned high : 9;
} Packed;

void use(const void *pointer);
Large pass(Large large, int count, ...);
extern _Thread_local int per_thread;
extern int weak_value __attribute__((weak));

#define INTEGER_FUNCTIONS(T)                                                                       \
  T divide_##T(T a, T b) { return a / b + a % b + a / 7 + a % 8 + b / 16 - (a - 5) * 8; }          \
  T shift_##T(T a, T b) { return (T)(a << b) ^ (T)(a >> (b & 7)) ^ (T)(a * 4 + 1) ^ (T)(-a * 3); } \
  T clamp_##T(T a, T b) { return a < b ? a : a > 100 ? 100 : a < 0 ? -a : a - b; }                 \
  T overflow_##T(T a, T b) {                                                                       \
    T sum, product;                                                                                \
    if (__builtin_add_overflow(a, b, &sum) || __builtin_mul_overflow(a, b, &product))              \
      return __builtin_elementwise_sub_sat(a, b);                                                  \
    return sum ^ product;                                                                          \
  }                                                                                                \
  T sum_##T(const T *items, const T *end) {                                                        \
    T total = 0;                                                                                   \
    for (long i = 0; i < end - items; i++)                                                         \
      total += items[i] * items[i];                                                                \
    return total;                                                                                  \
  }
INTEGER_FUNCTIONS(int8_t)
INTEGER_FUNCTIONS(uint16_t)
INTEGER_FUNCTIONS(int32_t)
INTEGER_FUNCTIONS(uint64_t)
INTEGER_FUNCTIONS(__int128_t)

typedef long double Long;
#define FLOAT_FUNCTIONS(T)                                                                         \
  T arithmetic_##T(T a, T b, T c) { return a * b + c / -a - (a < b ? a : b); }                     \
  T signs_##T(T a, T b) {                                                                          \
    return __builtin_elementwise_copysign(__builtin_elementwise_abs(a), b) +                       \
           __builtin_elementwise_max(a, b) + __builtin_elementwise_floor(b);                       \
  }                                                                                                \
  T convert_##T(T a, uint64_t b, uint8_t c, double d) { return (T)b + (T)c + (T)(unsigned)a + d; } \
  int classify_##T(T a, T b) { return __builtin_isinf(a) + (a != b) + __builtin_isnormal(b); }     \
  T loop_##T(const T *items, int count) {                                                          \
    T best = 0;                                                                                    \
    for (int i = 0; i < count; i++)                                                                \
      best = items[i] > best ? items[i] : best + 1;                                                \
    return best;                                                                                   \
  }
FLOAT_FUNCTIONS(_Float16)
FLOAT_FUNCTIONS(float)
FLOAT_FUNCTIONS(double)
FLOAT_FUNCTIONS(Long)

_Complex double multiply(_Complex double a, _Complex float b) { return a * b; }

int bits(uint64_t a, uint32_t b) {
  return __builtin_clzll(a) + __builtin_ctz(b) + __builtin_popcountll(a) + __builtin_parity(b) +
         (int)__builtin_bswap64(a) + __builtin_rotateleft32(b, a) + __builtin_bitreverse32(b);
}

Ints lanes(Ints a, Ints b, int index) {
  a[index] = b[index ^ 1];
  return __builtin_shufflevector(a + b, a > b, 0, 5, -1, 7) / 3 + __builtin_reduce_add(a << 2);
}
Bytes narrow(const Floats *floats, Bytes bytes) {
  return __builtin_convertvector(*floats * *floats, Bytes) + (bytes >> 1);
}

int fields(Packed *packed, int value) {
  packed->middle = value;
  return packed->low + packed->high + per_thread + (&weak_value ? weak_value : 0);
}

long atomics(long *wide, char *small, long expected) {
  __atomic_compare_exchange_n(wide, &expected, 1, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
  __atomic_store_n(small, __atomic_fetch_nand(small, 3, __ATOMIC_SEQ_CST), __ATOMIC_RELEASE);
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  return expected + __atomic_fetch_add(wide, 2, __ATOMIC_RELAXED);
}

Large by_value(Large large) { return pass(pass(large, 1, 2.0), 9, 1, 2, 3, 4, 5, 6, 7, 8, large); }

double variadic(int count, ...) {
  va_list arguments;
  va_start(arguments, count);
  double total = 0;
  while (count--)
    total += va_arg(arguments, double) + va_arg(arguments, int);
  va_end(arguments);
  return total;
}

void frames(int count) {
  _Alignas(128) char aligned[70000];
  for (int i = 0; i < count; i++) {
    char variable[i + 1];
    use(variable);
    use(aligned);
  }
  use(__builtin_frame_address(0));
  use(__builtin_return_address(0));
}

void tail_call(void (*callee)(int), int count) { callee(count + 1); }

int dense_switch(int key) {
  switch (key) {
  case 0: use("a"); // fall through
  case 1: use("b"); break;
  case 2: return weak_value;
  case 3: use("c"); return 1;
  case 5: __builtin_trap();
  case 6: use("d"); return 2;
  case 7: use("e"); return 9;
  case 100:
  case 102:
  case 110:
  case 131: use("f"); return 3;
  default: __builtin_unreachable();
  }
  return 0;
}

int threaded(const uint8_t *code) {
  static const void *const LABELS[] = {&&add, &&twice, &&done};
  int total = 0;
add:
  total++;
  goto *LABELS[*code++];
twice:
  total *= 2;
  goto *LABELS[*code++];
done:
  return total;
}

int assembly(int a, int *memory) {
  int out;
  __asm__ volatile("" : "=&r"(out), "+r"(a), "+m"(*memory) : "i"(3) : "memory", "cc");
  __asm__ goto("" : "=r"(a) : "r"(out) : : first, second);
  return a;
first:
  use(memory);
second:
  return out + a;
}

static void release(int *value) { use(value); }
int unwinding(int value) {
  __attribute__((cleanup(release))) int guarded = value;
  use(&value);
  __builtin_prefetch(&value);
  return __builtin_expect(value, 0) ? pass((Large){{0}}, value).fields[1] : guarded;
}
