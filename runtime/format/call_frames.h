// The part of DWARF's call-frame information that .eh_frame uses here (DWARF 4, section 6.4.2).
#ifndef RUNTIME_FORMAT_CALL_FRAMES_H
#define RUNTIME_FORMAT_CALL_FRAMES_H

// Ways to store a pointer: as an unsigned LEB128, as a 32-bit distance from itself, or not at all.
enum { ENCODING_NUMBER = 0x01, ENCODING_DISTANCE = 0x1B, ENCODING_OMITTED = 0xFF };

// Instructions, which DWARF calls DW_CFA_advance_loc, DW_CFA_def_cfa, DW_CFA_offset and so on.
enum {
    CFA_NOP = 0x00,
    CFA_ADVANCE_1 = 0x02,
    CFA_ADVANCE_2 = 0x03,
    CFA_ADVANCE_4 = 0x04,
    CFA_SAVED_EXTENDED = 0x05, // these four name any register, in a number that follows
    CFA_RESTORED_EXTENDED = 0x06,
    CFA_UNDEFINED = 0x07,
    CFA_UNCHANGED = 0x08,
    CFA_REMEMBER = 0x0A,
    CFA_RECALL = 0x0B,
    CFA_DEFINE = 0x0C,
    CFA_DEFINE_REGISTER = 0x0D,
    CFA_DEFINE_OFFSET = 0x0E,
    CFA_TOGGLE_SIGNED = 0x2D, // on Arm64, the return address gains or loses a signature
    CFA_ARGUMENT_SIZE = 0x2E,
    // These three have an operand in their low six bits.
    CFA_ADVANCE = 0x40,
    CFA_SAVED = 0x80,
    CFA_RESTORED = 0xC0
};

#endif
