# `make run` runs the coach here, and `make run-m4f` on an emulated Cortex-M4F.
include ../firmware/board/board.mk

.PHONY: all run run-m4f pack clean
all: build/coach

run: build/coach
	@$<

run-m4f: build/coach-m4f.elf
	@$(RUN_m4f) $<

# The same pack as a file, for an app to ship.
pack: build/english.pack

# With no attempts to learn from, the accent starts from the features of the sounds.
build/english.h build/english.pack: lexicon.dict Makefile
	@mkdir -p $(@D)
	@$(RANKLE) coach train --lexicon $< -o $@ >/dev/null

build/coach: coach.c simulated.h build/english.h build/host/librankle_ffi.a
	$(CC) -std=c99 -O2 -Wall -Wextra -Werror $(CFLAGS) -I$(ROOT)/include -Ibuild $< $(filter %.a,$^) -o $@

build/coach-m4f.elf: simulated.h build/english.h

clean:
	rm -rf build
