//go:build !purego && (linux || (darwin && !ios) || windows)

#include "textflag.h"

// LANE sets a bit of R7 if the number in F is other than 0. A NaN compares as not equal.
#define LANE(F, bit) \
	FCMPD $(0.0), F \
	CSET  NE, R8    \
	ORR   R8<<bit, R7

// func callGroups(entry uintptr, regs, scratch *Reg, constants *[4]uint64, n int) uint32
//
// It calls the code once per group of four lanes. The code reads R1 to R3, and changes only R4,
// vector registers and memory.
TEXT ·callGroups(SB), NOSPLIT, $16-44
	MOVD entry+0(FP), R0
	MOVD regs+8(FP), R1
	MOVD scratch+16(FP), R2
	MOVD constants+24(FP), R3
	MOVD n+32(FP), R9
	MOVD ZR, R5
	MOVD ZR, R6

group:
	CALL  (R0)
	FLDPD (R1), (F0, F1)
	FLDPD 16(R1), (F2, F3)
	MOVD  ZR, R7
	LANE(F0, 0)
	LANE(F1, 1)
	LANE(F2, 2)
	LANE(F3, 3)
	LSL   R5, R7
	ORR   R7, R6
	ADD   $32, R1
	ADD   $4, R5
	CMP   R9, R5
	BLT   group
	MOVW  R6, ret+40(FP)
	RET
