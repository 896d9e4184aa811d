include ../firmware/board/board.mk

FINNISH := ../data/finnish.tsv

.PHONY: run clean
run: build/finnish.rs
	@$(RUN_m4f) $$($(ROOT)/scripts/cross m4f build --release --locked)/release/rankle-firmware

# Everyone starts from the grammar of the whole corpus.
build/finnish.rs: $(FINNISH)
	@mkdir -p build
	$(RANKLE) learn $(FINNISH) -o build/corpus.snapshot >/dev/null
	$(RANKLE) pack $(FINNISH) --model build/corpus.snapshot -o $@ >/dev/null

clean:
	rm -rf build
