//go:build !purego && (linux || (darwin && !ios))

#include "textflag.h"

#define INNER_SHAREABLE $11

// func cacheType() uint64
TEXT ·cacheType(SB), NOSPLIT, $0-8
	MRS  CTR_EL0, R0
	MOVD R0, ret+0(FP)
	RET

// func syncLines(start, end, dataLine, codeLine uintptr)
TEXT ·syncLines(SB), NOSPLIT, $0-32
	MOVD start+0(FP), R0
	MOVD end+8(FP), R1
	MOVD dataLine+16(FP), R3
	MOVD R0, R2
	CBZ  R3, cleaned

clean:
	DC  CVAU, R2
	ADD R3, R2
	CMP R1, R2
	BLO clean

cleaned:
	DSB  INNER_SHAREABLE
	MOVD codeLine+24(FP), R3
	MOVD R0, R2
	CBZ  R3, done

invalidate:
	WORD $0xD50B7522     // IC IVAU, R2, which the assembler lacks
	DSB  INNER_SHAREABLE // for each line, as some of Apple's cores allow only a few to be pending
	ADD  R3, R2
	CMP  R1, R2
	BLO  invalidate

done:
	ISB $15
	RET
