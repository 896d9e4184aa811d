# `make run` trains a tagger of stress on simulated words, tags from the pack in C, and adapts it to
# a speaker. `make run-m4f` does the same on an emulated Cortex-M4F that has 16 kB of RAM.

RAM_m4f = 16384
include ../firmware/board/board.mk

CFLAGS ?= -std=c99 -O2 -Wall -Wextra -Werror

.PHONY: run run-m4f
run: build/main
	@$<

run-m4f: build/main-m4f.elf
	@$(RUN_m4f) $<

build/main: main.c words.c words.h build/stress.h build/host/librankle_ffi.a
	@$(CC) $(CFLAGS) -I$(ROOT)/include -Ibuild $(filter-out %.h,$^) -o $@

build/main-m4f.elf: words.c words.h build/stress.h

build/stress.h: build/train.txt
	@$(RANKLE) tagger train $< -o $@

build/train.txt: corpus.c words.c words.h
	@mkdir -p $(@D) && $(CC) $(CFLAGS) $(filter %.c,$^) -o build/corpus && build/corpus > $@
