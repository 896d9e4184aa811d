include board/board.mk

FINNISH := ../data/finnish.tsv

.PHONY: run run-m4f run-m0 clean
run: run-m4f run-m0

run-m4f run-m0: run-%: build/main-%.elf
	@echo "$*:" && $(RUN_$*) $<

build/main-m4f.elf build/main-m0.elf: store.c store.h build/finnish.h

# Everyone starts from the grammar of the whole corpus.
build/finnish.h: $(FINNISH) $(ROOT)/include/rankle.h
	@mkdir -p build
	$(RANKLE) learn $(FINNISH) --learner gla -o build/corpus.snapshot >/dev/null
	$(RANKLE) pack $(FINNISH) --model build/corpus.snapshot --plasticity 0.02 -o $@

clean:
	rm -rf build
