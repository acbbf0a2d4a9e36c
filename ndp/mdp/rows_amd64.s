//go:build !purego

#include "textflag.h"

// func prefetch(pairs, row, next []int32, prob []float64)
TEXT ·prefetch(SB), NOSPLIT, $0-96
	MOVQ pairs_base+0(FP), SI
	MOVQ pairs_len+8(FP), CX
	MOVQ row_base+24(FP), DI
	MOVQ next_base+48(FP), R8
	MOVQ prob_base+72(FP), R9
	JMP  test

loop:
	MOVL       (SI), AX
	MOVL       4(DI)(AX*4), BX
	MOVL       (DI)(AX*4), AX
	PREFETCHT0 (R8)(AX*4)
	PREFETCHT0 -4(R8)(BX*4)
	PREFETCHT0 (R9)(AX*8)
	PREFETCHT0 -8(R9)(BX*8)
	ADDQ       $4, SI

test:
	DECQ CX
	JGE  loop
	RET

// TERM adds the outcome that is k after AX to the sum in X1.
#define TERM(k) \
	MOVL  (4*k)(R9)(AX*4), DX;  \
	MOVSD (8*k)(R10)(AX*8), X2; \
	MULSD (R11)(DX*8), X2;      \
	ADDSD X2, X1

// func carryRows(out, reward []float64, ends, next []int32, prob, v []float64, discount float64)
TEXT ·carryRows(SB), NOSPLIT, $0-152
	MOVQ  out_base+0(FP), DI
	MOVQ  out_len+8(FP), CX
	MOVQ  reward_base+24(FP), SI
	MOVQ  ends_base+48(FP), R8
	MOVQ  next_base+72(FP), R9
	MOVQ  prob_base+96(FP), R10
	MOVQ  v_base+120(FP), R11
	MOVSD discount+144(FP), X0
	XORL  AX, AX
	XORL  BX, BX
	JMP   rows

row:
	MOVL  (R8)(BX*4), R12
	LEAQ  -3(R12), R13
	XORPS X1, X1
	CMPQ  AX, R13
	JGE   rest

four:
	TERM(0)
	TERM(1)
	TERM(2)
	TERM(3)
	ADDQ $4, AX
	CMPQ AX, R13
	JLT  four

rest:
	CMPQ AX, R12
	JGE  store

one:
	TERM(0)
	INCQ AX
	CMPQ AX, R12
	JLT  one

store:
	MULSD X0, X1
	ADDSD (SI)(BX*8), X1
	MOVSD X1, (DI)(BX*8)
	INCQ  BX

rows:
	CMPQ BX, CX
	JLT  row
	RET
