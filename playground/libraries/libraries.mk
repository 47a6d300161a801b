# Compiles the libraries that fetch.sh has unpacked in the current folder into third_party.a, with CC,
# AR and CC_FOR_BUILD. Their own configure scripts would take several times as long as the compiler.

# GMP gets 64-bit limbs, as on the hosts that mirlab is written for.
LIMB_BITS = 64
GMP_TABLES = $(addprefix gmp/,fac_table.h fib_table.h mp_bases.h trialdivtab.h jacobitab.h perfsqr.h)
GMP_LOGIC = $(patsubst %,gmp/mpn/%_n.o,and ior xor andn)
GMP_SOURCES = gmp/mpn/fib_table.c gmp/mpn/mp_bases.c \
  $(addprefix gmp/,assert.c errno.c memory.c tal-reent.c) $(wildcard gmp/mp_*.c) \
  $(addprefix gmp/printf/,asprintf.c asprntffuns.c doprnt.c doprntf.c doprnti.c vasprintf.c) \
  $(wildcard gmp/mp[fq]/get_str.c gmp/mp[fq]/set_[su]i.c gmp/mpz/*.c) \
  $(filter-out $(addprefix gmp/mpn/generic/,logops_n.c popham.c sec_% udiv_w_sdiv.c div_qr_1u% div_qr_1n_pi2.c), \
    $(wildcard gmp/mpn/generic/*.c))
MPFR_SOURCES = $(filter-out %/jyn_asympt.c %/round_raw_generic.c %_extracted.c,$(wildcard mpfr4/src/*.c))
GMP_OBJECTS = $(GMP_LOGIC) gmp/mpn/popcount.o $(GMP_SOURCES:.c=.o)
OBJECTS = $(GMP_OBJECTS) $(patsubst %.c,%.o,$(MPFR_SOURCES) $(wildcard libyaml/src/*.c))
FLAGS = -Os -w -Iinclude
HEADERS = include/gmp.h include/copied

.DELETE_ON_ERROR:

third_party.a: $(OBJECTS)
	$(AR) qcs $@ $^

%.o: %.c | $(HEADERS)
	$(CC) $(FLAGS) -c $< -o $@

# The module never calls PCRE2 or Z3, so their headers are enough.
include/copied: mpfr4/src/mpfr.h libyaml/include/yaml.h /usr/include/pcre2.h $(wildcard /usr/include/z3*.h)
	install -Dm644 -t include $^
	touch $@

libyaml/%.o: FLAGS += -DYAML_VERSION_STRING='""' $(patsubst %,-DYAML_VERSION_%=0,MAJOR MINOR PATCH)

mpfr4/%.o: FLAGS += $(patsubst %,-DHAVE_%=1,STDARG VA_COPY WCHAR_H STDINT_H INTMAX_T LONG_LONG LITTLE_ENDIAN)
$(MPFR_SOURCES:.c=.o): | mpfr4/src/mparam.h
mpfr4/src/mparam.h:
	cp mpfr4/src/mparam_h.in $@

gmp/%.o: FLAGS += -Igmp -D__GMP_WITHIN_GMP -DOPERATION_$(basename $(@F)) -DNO_ASM
$(GMP_OBJECTS): | gmp/config.h gmp/gmp-mparam.h $(GMP_TABLES)
$(GMP_LOGIC): gmp/mpn/generic/logops_n.c | $(HEADERS)
	$(CC) $(FLAGS) -c $< -o $@
gmp/mpn/popcount.o: gmp/mpn/generic/popham.c | $(HEADERS)
	$(CC) $(FLAGS) -c $< -o $@

include/gmp.h:
	mkdir -p include
	sed 's/@GMP_LIMB_BITS@/$(LIMB_BITS)/; s/@DEFN_LONG_LONG_LIMB@/#define _LONG_LONG_LIMB 1/; s/@[A-Za-z_]*@/0/' \
	  gmp/gmp-h.in >$@
gmp/config.h:
	printf '#define %s\n' 'SIZEOF_MP_LIMB_T 8' 'SIZEOF_UNSIGNED_LONG 4' 'WANT_TMP_REENTRANT 1' 'WANT_FFT 1' \
	  $(patsubst %,'HAVE_% 1',ALLOCA_H STDINT_H INTMAX_T LONG_LONG MEMSET STRCHR STRNLEN VSNPRINTF RAISE \
	    LIMB_LITTLE_ENDIAN DOUBLE_IEEE_LITTLE_ENDIAN) >$@
gmp/gmp-mparam.h:
	cp gmp/mpn/generic/gmp-mparam.h $@

gmp/gen-%: gmp/gen-%.c
	$(CC_FOR_BUILD) -w $< -lm -o $@
gmp/fac_table.h: gmp/gen-fac
gmp/perfsqr.h: gmp/gen-psqr
gmp/jacobitab.h: gmp/gen-jacobitab
gmp/fac_table.h gmp/perfsqr.h gmp/jacobitab.h:
	$< $(LIMB_BITS) 0 >$@
gmp/trialdivtab.h: gmp/gen-trialdivtab
	$< $(LIMB_BITS) 8000 >$@
gmp/fib_table.h gmp/mpn/fib_table.c: gmp/gen-fib
gmp/mp_bases.h gmp/mpn/mp_bases.c: gmp/gen-bases
gmp/fib_table.h gmp/mpn/fib_table.c gmp/mp_bases.h gmp/mpn/mp_bases.c:
	$< $(if $(filter %.h,$@),header,table) $(LIMB_BITS) 0 >$@
