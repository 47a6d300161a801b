# make install, make uninstall   with PREFIX and DESTDIR
# make dist                      the committed tree, as build/mirlab-VERSION.tar.gz
# make deb                       build/mirlab_VERSION_ARCH.deb

PREFIX ?= /usr/local
OBJCOPY ?= objcopy
VERSION := $(shell sed -n 's/.*define MIRLAB_VERSION "\(.*\)"/\1/p' base/version.h)
ROOT = $(DESTDIR)$(PREFIX)

.PHONY: install uninstall dist deb

# Only the public names stay global, so that none of ours can clash with a program's.
$(BUILD)/public/libmirlab.a: $(BUILD)/obj/library/mirlab.o $(BUILD)/libmirlab.a
	@mkdir -p $(@D)
	$(LD) -r $^ -o $(@D)/mirlab.o
	$(OBJCOPY) --wildcard --keep-global-symbol='mirlab_*' $(@D)/mirlab.o
	@rm -f $@
	$(AR) qcs $@ $(@D)/mirlab.o

install: $(BUILD)/mirlab $(BUILD)/public/libmirlab.a
	install -D $(BUILD)/mirlab "$(ROOT)/bin/mirlab"
	install -Dm644 $(BUILD)/public/libmirlab.a "$(ROOT)/lib/libmirlab.a"
	install -Dm644 library/mirlab.h "$(ROOT)/include/mirlab.h"
	$(BUILD)/mirlab --man-page >$(BUILD)/mirlab.1
	install -Dm644 $(BUILD)/mirlab.1 "$(ROOT)/share/man/man1/mirlab.1"
	$(BUILD)/mirlab --bash-completion >$(BUILD)/mirlab.bash
	install -Dm644 $(BUILD)/mirlab.bash "$(ROOT)/share/bash-completion/completions/mirlab"
	printf 'prefix=%s\nversion=%s\n' "$(PREFIX)" $(VERSION) | \
	  cat - packaging/mirlab.pc.in >$(BUILD)/mirlab.pc
	install -Dm644 $(BUILD)/mirlab.pc "$(ROOT)/lib/pkgconfig/mirlab.pc"
	packaging/editors/generate.sh $(BUILD)/mirlab $(BUILD)/editors
	for file in $$(cd $(BUILD) && find editors -type f); do \
	  install -Dm644 $(BUILD)/$$file "$(ROOT)/share/mirlab/$$file" || exit; done
	for file in README.md CHANGELOG.md LICENSE NOTICE $$(find docs examples -type f); do \
	  install -Dm644 "$$file" "$(ROOT)/share/doc/mirlab/$$file" || exit; done

uninstall:
	cd "$(ROOT)" && rm -rf bin/mirlab lib/libmirlab.a include/mirlab.h share/man/man1/mirlab.1 \
	  share/bash-completion/completions/mirlab lib/pkgconfig/mirlab.pc share/mirlab share/doc/mirlab

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=mirlab-$(VERSION)/ -o $(BUILD)/mirlab-$(VERSION).tar.gz HEAD

deb:
	rm -rf $(BUILD)/deb
	$(MAKE) install PREFIX=/usr DESTDIR=$(BUILD)/deb
	packaging/deb.sh $(BUILD)/deb $(VERSION) $(BUILD)
