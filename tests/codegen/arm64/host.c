// The part of host.c that knows the processor.

const int host_frame_pointer = 29; // DWARF's number
const char ilc_has_lse = 0;

// Notes the selector, and goes on at host_code with the same arguments.
__attribute__((naked)) void host_select(void) {
    __asm__("adrp x16, host_selector\n str x15, [x16, :lo12:host_selector]\n"
            "adrp x16, host_code\n ldr x16, [x16, :lo12:host_code]\n br x16");
}

// Answers one request, and keeps the registers.
__attribute__((naked)) void ilc_poll(void) {
    __asm__("adrp x16, ilc_stop_requested\n strb wzr, [x16, :lo12:ilc_stop_requested]\n ret");
}
