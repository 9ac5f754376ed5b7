// The part of host.c that knows the processor.

const int host_frame_pointer = 6; // DWARF's number

// Notes the selector, and goes on at host_code with the same arguments.
__attribute__((naked)) void host_select(void) {
    __asm__("movq %r10, host_selector(%rip); jmpq *host_code(%rip)");
}

// Answers one request, and keeps the registers.
__attribute__((naked)) void ilc_poll(void) {
    __asm__("movb $0, ilc_stop_requested(%rip); ret");
}
