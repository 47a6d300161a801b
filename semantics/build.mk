# make Z3_LIBRARY=PATH names the library that is loaded unless $MIRLAB_Z3 names another.
ifdef Z3_LIBRARY
$(BUILD)/obj/semantics/smt/z3.o: COMPILE += -DZ3_LIBRARY='"$(Z3_LIBRARY)"'
endif
