//go:build !purego && (unix || windows)

#include "textflag.h"

// func callGroups(entry uintptr, regs, scratch *Reg, constants *[4]uint64, n int) uint32
//
// It calls the code once per group of eight lanes. The code reads DI, SI and DX, and changes only
// vector registers and memory.
TEXT ·callGroups(SB), NOSPLIT, $16-44
	MOVQ entry+0(FP), R8
	MOVQ regs+8(FP), DI
	MOVQ scratch+16(FP), SI
	MOVQ constants+24(FP), DX
	XORL CX, CX
	XORL R9, R9

group:
	CALL      R8
	VXORPD    Y0, Y0, Y0
	VCMPPD    $4, (DI), Y0, Y1
	VCMPPD    $4, 32(DI), Y0, Y2
	VMOVMSKPD Y1, AX
	VMOVMSKPD Y2, BX
	SHLL      $4, BX
	ORL       BX, AX
	SHLL      CX, AX
	ORL       AX, R9
	ADDQ      $64, DI
	ADDQ      $8, CX
	CMPQ      CX, n+32(FP)
	JLT       group
	VZEROUPPER
	MOVL      R9, ret+40(FP)
	RET
