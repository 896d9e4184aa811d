#define _DEFAULT_SOURCE /* for sbrk */
#include "board.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define TICK_CONTROL REGISTER(0xE000E010)
#define TICK_RELOAD REGISTER(0xE000E014)
#define TICK_VALUE REGISTER(0xE000E018)
#define RESET_CONTROL REGISTER(0xE000ED0C)
#define COPROCESSOR_ACCESS REGISTER(0xE000ED88)
#define TICK_MASK 0xFFFFFFu

enum flash_mode { FLASH_READ, FLASH_WRITE, FLASH_ERASE };

#ifdef __ARM_ARCH_6M__
#define INSTRUCTIONS_IN_TWO_TICKS 125

/* The nRF51's flash controller. */
static void set_flash_mode(enum flash_mode mode) {
    while (!REGISTER(0x4001E400)) {}
    REGISTER(0x4001E504) = mode;
}

static void erase(const uint8_t *page) { REGISTER(0x4001E508) = (uintptr_t)page; }
#else
#define INSTRUCTIONS_IN_TWO_TICKS 80

/* This board keeps its program in memory that can simply be written. */
static void set_flash_mode(enum flash_mode mode) { (void)mode; }

static void erase(const uint8_t *page) { memset((void *)page, 0xFF, BOARD_PAGE); }
#endif

bool board_read(const uint8_t *place, void *unit) {
    memcpy(unit, place, BOARD_UNIT);
    return true;
}

bool board_erase(const uint8_t *page) {
    set_flash_mode(FLASH_ERASE);
    erase(page);
    set_flash_mode(FLASH_READ);
    return true;
}

bool board_program(const uint8_t *place, const void *bytes, size_t length) {
    set_flash_mode(FLASH_WRITE);
    for (size_t at = 0; at < length; at += 4) {
        uint32_t word;
        memcpy(&word, (const uint8_t *)bytes + at, 4);
        REGISTER(place + at) &= word;
    }
    set_flash_mode(FLASH_READ);
    return true;
}

uint64_t board_instructions(void) {
    static uint64_t ticks;
    static uint32_t last;
    uint32_t now = TICK_VALUE;
    ticks += (last - now) & TICK_MASK;
    last = now;
    return ticks * INSTRUCTIONS_IN_TWO_TICKS / 2;
}

size_t board_stack_used(void (*work)(void *), void *context) {
    const uint32_t paint = 0xC5A3E17B;
    volatile uint32_t *bottom = (uint32_t *)(((uintptr_t)sbrk(0) + 3) & ~3u), *top;
    __asm__ volatile("mov %0, sp" : "=r"(top));
    if (top - bottom > 16384) bottom = top - 16384;
    for (volatile uint32_t *word = bottom; word < top; word++) *word = paint;
    work(context);
    while (bottom < top && *bottom == paint) bottom++;
    return (size_t)(top - bottom) * 4;
}

void board_restart(void) {
    fflush(stdout);
    RESET_CONTROL = 0x05FA0004;
    for (;;) {}
}

static void read_command_line(char *line, size_t size) {
    uintptr_t request[] = {(uintptr_t)line, size};
    register uintptr_t operation __asm__("r0") = 0x15;
    register uintptr_t *argument __asm__("r1") = request;
    __asm__ volatile("bkpt 0xab" : "+r"(operation) : "r"(argument) : "memory");
}

extern char data_image[], data_start[], data_end[], bss_start[], end[], stack_top[];
void initialise_monitor_handles(void);
int main(int argc, char **argv);

/* Not inlined, or the compiler may touch float registers before the FPU is on. */
static __attribute__((noinline, noreturn)) void start(void) {
    static char line[512], *words[16];
    int count = 0;
    memcpy(data_start, data_image, (size_t)(data_end - data_start));
    memset(bss_start, 0, (size_t)(end - bss_start));
    initialise_monitor_handles();
    TICK_RELOAD = TICK_MASK;
    TICK_CONTROL = 5;
    read_command_line(line, sizeof line);
    for (char *word = strtok(line, " "); word && count < 15; word = strtok(NULL, " "))
        words[count++] = word;
    exit(main(count, words));
}

void reset(void) {
#ifdef __ARM_FP
    COPROCESSOR_ACCESS |= 0xF << 20;
    __asm__ volatile("dsb\n isb");
#endif
    start();
}

static void fault(void) {
    static const char message[] = "the processor faulted\n";
    write(STDERR_FILENO, message, sizeof message - 1);
    _exit(1);
}

__attribute__((section(".vectors"), used)) static const struct {
    void *stack;
    void (*handlers[3])(void);
} vectors = {stack_top, {reset, fault, fault}};
