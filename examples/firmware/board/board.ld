/* Both boards have flash at 0 and RAM at 0x20000000. board.mk gives their sizes. */
MEMORY {
    flash (rx) : ORIGIN = 0, LENGTH = FLASH_SIZE - 2K
    ram (rw) : ORIGIN = 0x20000000, LENGTH = RAM_SIZE
}

ENTRY(reset)
board_pages = ORIGIN(flash) + LENGTH(flash);
stack_top = ORIGIN(ram) + LENGTH(ram);

SECTIONS {
    .vectors : { KEEP(*(.vectors)) } > flash

    /* A section of its own, so that `arm-none-eabi-size -A` tells what rankle costs. */
    .rankle : { *librankle_ffi.a:*(.text .text.* .rodata .rodata.*) } > flash

    .text : { *(.text .text.* .rodata .rodata.*) . = ALIGN(4); } > flash
    .data : { data_start = .; *(.data .data.*) . = ALIGN(4); data_end = .; } > ram AT > flash
    data_image = LOADADDR(.data);
    .bss (NOLOAD) : { bss_start = .; *(.bss .bss.* COMMON) . = ALIGN(8); end = .; } > ram

    /DISCARD/ : { *(.ARM.exidx .ARM.exidx.* .ARM.extab .ARM.extab.*) }
}
