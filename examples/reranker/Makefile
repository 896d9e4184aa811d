# `make run` reranks simulated lists here, and `make run-m4f` on an emulated Cortex-M4F.
# LISTS=FILE gives other lists, and LEARNER="pa1 c=10" another learner.

include ../firmware/board/board.mk

LISTS ?= build/simulated.tsv
CFLAGS ?= -std=c99 -O2 -Wall -Wextra -Werror

.PHONY: run run-m4f
run: build/main $(LISTS)
	@$^ $(LEARNER)

# The reranker's RAM is this data and bss, and the stack that the run reports. rankle has no statics.
run-m4f: build/main-m4f.elf $(LISTS) build/reranker-m4f.o
	@$(RUN_m4f) $< -append "$(LISTS)"
	@arm-none-eabi-size build/reranker-m4f.o | awk 'NR == 2 { print "static", $$2 + $$3 }'

build/main: main.c reranker.c reranker.h build/host/librankle_ffi.a
	@$(CC) $(CFLAGS) -I$(ROOT)/include $(filter-out %.h,$^) -o $@

build/main-m4f.elf: reranker.c reranker.h

build/reranker-m4f.o: reranker.c reranker.h
	@arm-none-eabi-gcc $(BOARD_FLAGS) $(CPU_m4f) -c $< -o $@

build/simulated.tsv: simulate.awk
	@mkdir -p $(@D) && awk -f $< > $@
