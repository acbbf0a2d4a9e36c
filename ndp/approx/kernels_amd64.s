//go:build !purego

#include "textflag.h"

// kernels.go says what each kernel computes.

#define LIMIT    ·tanhConstants+0(SB)
#define NEGLIMIT ·tanhConstants+32(SB)
#define P0       ·tanhConstants+64(SB)
#define P1       ·tanhConstants+96(SB)
#define P2       ·tanhConstants+128(SB)
#define P3       ·tanhConstants+160(SB)
#define Q1       ·tanhConstants+192(SB)
#define Q2       ·tanhConstants+224(SB)
#define Q3       ·tanhConstants+256(SB)
#define Q4       ·tanhConstants+288(SB)
#define ONE      ·tanhConstants+320(SB)

#define ZERO(a, b, c, d) \
	VXORPD a, a, a \
	VXORPD b, b, b \
	VXORPD c, c, c \
	VXORPD d, d, d

// TANH replaces x by its activation, using s, p and q.
#define TANH(x, s, p, q) \
	VMINPD      LIMIT, x, x    \
	VMAXPD      NEGLIMIT, x, x \
	VMULPD      x, x, s        \
	VADDPD      P3, s, p       \
	VMOVUPD     Q4, q          \
	VFMADD213PD Q3, s, q       \
	VFMADD213PD P2, s, p       \
	VFMADD213PD Q2, s, q       \
	VFMADD213PD P1, s, p       \
	VFMADD213PD Q1, s, q       \
	VFMADD213PD P0, s, p       \
	VFMADD213PD P0, s, q       \
	VMULPD      p, x, x        \
	VDIVPD      q, x, x

// The lanes are hidden units, so a batch of any length runs at full speed.
TEXT ·forwardAVX2(SB), NOSPLIT, $0-80
	MOVQ  dst_base+0(FP), DI
	MOVQ  dst_len+8(FP), R8
	MOVQ  groups_len+56(FP), R9
	SHLQ  $7, R9
	ADDQ  groups_base+48(FP), R9
	XORQ  AX, AX
	TESTQ R8, R8
	JZ    done

point:
	VMOVSD offset+72(FP), X2
	MOVQ   groups_base+48(FP), SI

group:
	MOVQ    SI, R10
	VMOVUPD (SI), Y0
	VMOVUPD 32(SI), Y1
	MOVQ    x_base+24(FP), BX
	MOVQ    x_len+32(FP), CX

input:
	SUBQ         $-128, SI
	MOVQ         (BX), DX
	VBROADCASTSD (DX)(AX*8), Y3
	VSUBPD       (SI), Y3, Y3
	VFMADD231PD  32(SI), Y3, Y2
	VFMADD231PD  64(SI), Y3, Y0
	VFMADD231PD  96(SI), Y3, Y1
	ADDQ         $24, BX
	DECQ         CX
	JNZ          input

	TANH(Y0, Y4, Y5, Y6)
	TANH(Y1, Y7, Y8, Y9)
	VFMADD231PD 64(R10), Y0, Y2
	VFMADD231PD 96(R10), Y1, Y2
	SUBQ        $-128, SI
	CMPQ        SI, R9
	JB          group

	VEXTRACTF128 $1, Y2, X3
	VADDPD       X3, X2, X2
	VUNPCKHPD    X2, X2, X3
	VADDSD       X3, X2, X2
	VMOVSD       X2, (DI)(AX*8)
	INCQ         AX
	CMPQ         AX, R8
	JB           point

done:
	VZEROUPPER
	RET

// Two rows and four units at a time.
TEXT ·hiddenAVX2(SB), NOSPLIT, $0-144
	MOVQ design_base+0(FP), DI
	MOVQ slopes_base+24(FP), R8
	MOVQ z_base+48(FP), SI
	MOVQ root_base+96(FP), R9
	MOVQ root_len+104(FP), R10
	MOVQ stride+120(FP), R11
	MOVQ inputs+128(FP), R12
	MOVQ units+136(FP), R13
	SHLQ $3, R11
	SHLQ $3, R13

rows:
	VBROADCASTSD (R9), Y12
	VBROADCASTSD 8(R9), Y13
	XORQ         AX, AX

four:
	VXORPD Y0, Y0, Y0
	VXORPD Y1, Y1, Y1
	MOVQ   weights_base+72(FP), BX
	MOVQ   SI, DX
	MOVQ   R12, CX

input:
	VMOVUPD      (BX)(AX*1), Y2
	VBROADCASTSD (DX), Y3
	VBROADCASTSD (DX)(R12*8), Y4
	VFMADD231PD  Y2, Y3, Y0
	VFMADD231PD  Y2, Y4, Y1
	ADDQ         R13, BX
	ADDQ         $8, DX
	DECQ         CX
	JNZ          input

	TANH(Y0, Y4, Y5, Y6)
	TANH(Y1, Y7, Y8, Y9)
	VMULPD       Y12, Y0, Y2
	VMULPD       Y13, Y1, Y3
	VFNMADD213PD ONE, Y0, Y0
	VFNMADD213PD ONE, Y1, Y1
	LEAQ         (DI)(AX*1), BX
	VMOVUPD      Y2, (BX)
	VMOVUPD      Y3, (BX)(R11*1)
	LEAQ         (R8)(AX*1), BX
	VMOVUPD      Y0, (BX)
	VMOVUPD      Y1, (BX)(R13*1)
	ADDQ         $32, AX
	CMPQ         AX, R13
	JB           four

	LEAQ (DX)(R12*8), SI
	LEAQ (DI)(R11*2), DI
	LEAQ (R8)(R13*2), R8
	ADDQ $16, R9
	SUBQ $2, R10
	JG   rows
	VZEROUPPER
	RET

TEXT ·jacobianAVX2(SB), NOSPLIT, $0-136
	MOVQ rows_base+0(FP), DI
	MOVQ design_base+24(FP), SI
	MOVQ slopes_base+48(FP), R8
	MOVQ out_base+72(FP), R9
	MOVQ out_len+80(FP), R13
	MOVQ n+96(FP), R10
	MOVQ rowStride+104(FP), R11
	MOVQ stride+112(FP), R12
	SHLQ $3, R13

row:
	XORQ AX, AX

four:
	VMOVUPD (R8)(AX*1), Y0
	VMULPD  (R9)(AX*1), Y0, Y0
	LEAQ    (SI)(R13*1), DX
	MOVQ    DI, BX
	MOVQ    inputs+120(FP), CX

input:
	VBROADCASTSD (DX), Y1
	VMULPD       Y0, Y1, Y1
	VMOVUPD      Y1, (BX)(AX*1)
	ADDQ         $8, DX
	ADDQ         R13, BX
	DECQ         CX
	JNZ          input

	ADDQ $32, AX
	CMPQ AX, R13
	JB   four

	MOVQ tail+128(FP), CX

copy:
	VMOVUPD -32(SI)(CX*8), Y1
	VMOVUPD Y1, -32(BX)(CX*8)
	SUBQ    $4, CX
	JG      copy

	LEAQ (DI)(R11*8), DI
	LEAQ (SI)(R12*8), SI
	ADDQ R13, R8
	DECQ R10
	JNZ  row
	VZEROUPPER
	RET

#define PRODUCT(offset, lo, hi) \
	VBROADCASTSD offset(SI)(AX*1), Y10 \
	VFMADD231PD  Y8, Y10, lo           \
	VFMADD231PD  Y9, Y10, hi

#define FLUSH(lo, hi) \
	VFMADD213PD (DX), Y11, lo   \
	VFMADD213PD 32(DX), Y11, hi \
	VMOVUPD     lo, (DX)        \
	VMOVUPD     hi, 32(DX)      \
	VXORPD      lo, lo, lo      \
	VXORPD      hi, hi, hi      \
	ADDQ        R8, DX

// A tile of 4×8 sums stays in Y0 to Y7.
TEXT ·stripAVX2(SB), NOSPLIT, $0-104
	ZERO(Y0, Y1, Y2, Y3)
	ZERO(Y4, Y5, Y6, Y7)
	MOVQ         c_base+0(FP), DI
	MOVQ         a_base+24(FP), SI
	MOVQ         b_base+48(FP), BX
	MOVQ         n+72(FP), R9
	MOVQ         width+80(FP), CX
	MOVQ         stride+88(FP), R8
	VBROADCASTSD alpha+96(FP), Y11
	SHLQ         $3, R8
	IMULQ        R8, R9

tile:
	XORQ    AX, AX
	PCALIGN $32

row:
	VMOVUPD (BX)(AX*1), Y8
	VMOVUPD 32(BX)(AX*1), Y9
	PRODUCT(0, Y0, Y1)
	PRODUCT(8, Y2, Y3)
	PRODUCT(16, Y4, Y5)
	PRODUCT(24, Y6, Y7)
	ADDQ    R8, AX
	CMPQ    AX, R9
	JB      row

	MOVQ DI, DX
	FLUSH(Y0, Y1)
	FLUSH(Y2, Y3)
	FLUSH(Y4, Y5)
	FLUSH(Y6, Y7)
	ADDQ $64, DI
	ADDQ $64, BX
	SUBQ $8, CX
	JG   tile
	VZEROUPPER
	RET

#define SQUARE(offset, sum) \
	VSUBPS      offset(SI), Y4, Y5 \
	VFMADD231PS Y5, Y5, sum

#define KEEP(offset, sum) \
	VMOVUPS sum, offset(DI) \
	VPSUBD  Y6, sum, sum    \
	VPMINUD sum, Y7, Y7     \
	VXORPS  sum, sum, sum

TEXT ·distancesAVX2(SB), NOSPLIT, $0-84
	ZERO(Y0, Y1, Y2, Y3)
	MOVQ         dst_base+0(FP), DI
	MOVQ         blocks_base+24(FP), SI
	MOVQ         blocks_len+32(FP), R8
	MOVQ         q_base+48(FP), BX
	MOVQ         q_len+56(FP), CX
	MOVL         skip+72(FP), AX
	VMOVD        AX, X6
	VPBROADCASTD X6, Y6
	VPCMPEQD     Y7, Y7, Y7

block:
	XORQ AX, AX

input:
	VBROADCASTSS (BX)(AX*4), Y4
	SQUARE(0, Y0)
	SQUARE(32, Y1)
	SQUARE(64, Y2)
	SQUARE(96, Y3)
	SUBQ         $-128, SI
	INCQ         AX
	CMPQ         AX, CX
	JB           input

	KEEP(0, Y0)
	KEEP(32, Y1)
	KEEP(64, Y2)
	KEEP(96, Y3)
	SUBQ $-128, DI
	SUBQ CX, R8
	JG   block

	VEXTRACTI128 $1, Y7, X0
	VPMINUD      X0, X7, X7
	VPSHUFD      $0x4e, X7, X0
	VPMINUD      X0, X7, X7
	VPSHUFD      $0xb1, X7, X0
	VPMINUD      X0, X7, X7
	VPADDD       X6, X7, X7
	VMOVSS       X7, ret+80(FP)
	VZEROUPPER
	RET
