/* What a bare Cortex-M4F needs before newlib's start-up code: a vector table, and its FPU on. */

#include <stdint.h>

extern void _start(void);

static void reset(void) {
    volatile uint32_t *const coprocessor_access = (uint32_t *)0xE000ED88;
    *coprocessor_access |= 0xFu << 20;
    __asm__ volatile("dsb; isb");
    _start();
}

__attribute__((section(".vectors"), used)) const struct {
    uint32_t stack_top;
    void (*reset)(void);
} vectors = {0x20400000, reset};
