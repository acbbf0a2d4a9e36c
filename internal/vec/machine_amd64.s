//go:build !purego

#include "textflag.h"

// Each operation is a frameless handler that ends by jumping to the next instruction's.
//
//	Y0–Y7	the accumulator, four lanes each
//	Y8–Y15	scratch
//	SI	the instruction
//	DI	the registers
//	AX, BX	its registers a and b
//	CX	the number of lanes in use

#define CONSTANT(name, v) DATA name+0(SB)/8, v; DATA name+8(SB)/8, v; DATA name+16(SB)/8, v; DATA name+24(SB)/8, v; GLOBL name(SB), RODATA|NOPTR, $32

CONSTANT(one<>, $(1.0))
CONSTANT(two<>, $(2.0))
CONSTANT(absMask<>, $0x7fffffffffffffff)
CONSTANT(infinity<>, $0x7ff0000000000000)
CONSTANT(minusInfinity<>, $0xfff0000000000000)
CONSTANT(log2e<>, $(1.4426950408889634))
CONSTANT(ln2Hi<>, $(6.93147180369123816490e-01))
CONSTANT(ln2Lo<>, $(1.90821492927058770002e-10))
CONSTANT(expLow<>, $(-708.5))
CONSTANT(expHigh<>, $(710.0))
CONSTANT(tanhHigh<>, $(40.0))
CONSTANT(expShift<>, $(6755399441056766.0))
CONSTANT(e2<>, $(0.5))
CONSTANT(e3<>, $(0.16666666666666666))
CONSTANT(e4<>, $(0.041666666666666664))
CONSTANT(e5<>, $(0.008333333333333333))
CONSTANT(e6<>, $(0.001388888888888889))
CONSTANT(e7<>, $(0.0001984126984126984))
CONSTANT(e8<>, $(2.48015873015873e-05))
CONSTANT(e9<>, $(2.7557319223985893e-06))
CONSTANT(e10<>, $(2.755731922398589e-07))
CONSTANT(e11<>, $(2.505210838544172e-08))
CONSTANT(e12<>, $(2.08767569878681e-09))
CONSTANT(leastNormal<>, $0x0010000000000000)
CONSTANT(two54<>, $(1.8014398509481984e16))
CONSTANT(fiftyFour<>, $(54.0))
CONSTANT(rootHalf<>, $0x3fe6a09e667f3bcd)
CONSTANT(rootHalfToOne<>, $0x95f619980c433)
CONSTANT(mantissa<>, $0x000fffffffffffff)
CONSTANT(two52<>, $0x4330000000000000)
CONSTANT(logShift<>, $(4503599627371519.0))
CONSTANT(l3<>, $(0.6666666666666666))
CONSTANT(l5<>, $(0.4))
CONSTANT(l7<>, $(0.2857142857142857))
CONSTANT(l9<>, $(0.2222222222222222))
CONSTANT(l11<>, $(0.18181818181818182))
CONSTANT(l13<>, $(0.15384615384615385))
CONSTANT(l15<>, $(0.13333333333333333))
CONSTANT(l17<>, $(0.11764705882352941))
CONSTANT(l19<>, $(0.10526315789473684))

// EACH applies a step to the first 8, 16 or 32 lanes and goes on to the next instruction.
#define EACH(step) \
	step(0, Y0); step(32, Y1); \
	CMPQ CX, $8; JLE next; \
	step(64, Y2); step(96, Y3); \
	CMPQ CX, $16; JLE next; \
	step(128, Y4); step(160, Y5); step(192, Y6); step(224, Y7); \
next: \
	ADDQ $16, SI; MOVQ (SI), DX; JMP DX

#define HANDLER(name) TEXT name(SB), NOSPLIT|NOFRAME, $0-0
#define A MOVL 8(SI), AX; ADDQ DI, AX
#define B MOVL 12(SI), BX; ADDQ DI, BX

// Handlers by their operands. A uniform operand is loaded once, into Y8.
#define X(name, step) HANDLER(name); EACH(step)
#define XA(name, step) HANDLER(name); A; EACH(step)
#define XK(name, step) HANDLER(name); A; VMOVUPD (AX), Y8; EACH(step)
#define XAB(name, step) HANDLER(name); A; B; EACH(step)
#define XKB(name, step) HANDLER(name); A; B; VMOVUPD (AX), Y8; EACH(step)
#define XAK(name, step) HANDLER(name); A; B; VMOVUPD (BX), Y8; EACH(step)

// ORDERED keeps the result in Y9 unless x or a is NaN. All ones is a NaN.
#define ORDERED(o, x) VCMPPD $3, o(AX), x, x; VORPD Y9, x, x
#define COMPARE(o, x, test) VCMPPD test, o(AX), x, Y9; VANDPD one<>(SB), Y9, Y9; ORDERED(o, x)

// REDUCE writes x as k·ln 2 + r, and leaves eʳ − 1 in x and 2ᵏ⁻¹ in Y9. The odd and even terms
// of the Taylor series are summed apart, which halves the chain of dependent operations.
#define REDUCE(x) \
	VMOVUPD expShift<>(SB), Y9; VFMADD231PD log2e<>(SB), x, Y9; \
	VSUBPD expShift<>(SB), Y9, Y10; VPSLLQ $52, Y9, Y9; \
	VFNMADD231PD ln2Hi<>(SB), Y10, x; VFNMADD231PD ln2Lo<>(SB), Y10, x; \
	VMULPD x, x, Y10; VMOVUPD e12<>(SB), Y11; VMOVUPD e11<>(SB), Y12; \
	VFMADD213PD e10<>(SB), Y10, Y11; VFMADD213PD e9<>(SB), Y10, Y12; \
	VFMADD213PD e8<>(SB), Y10, Y11; VFMADD213PD e7<>(SB), Y10, Y12; \
	VFMADD213PD e6<>(SB), Y10, Y11; VFMADD213PD e5<>(SB), Y10, Y12; \
	VFMADD213PD e4<>(SB), Y10, Y11; VFMADD213PD e3<>(SB), Y10, Y12; \
	VFMADD213PD e2<>(SB), Y10, Y11; VFMADD231PD x, Y12, Y11; VFMADD231PD Y10, Y11, x

// The clamps put x first, as VMINPD and VMAXPD return that operand when one is NaN.
#define EXP(o, x) \
	VMOVUPD expLow<>(SB), Y9; VMAXPD x, Y9, x; VMOVUPD expHigh<>(SB), Y9; VMINPD x, Y9, x; \
	REDUCE(x); \
	VMOVUPD two<>(SB), Y10; VFMADD213PD Y10, Y10, x; VMULPD Y9, x, x

// tanh |x| is m/(m + 2), where m = e^(2|x|) − 1.
#define TANH(o, x) \
	VANDPD absMask<>(SB), x, Y13; VXORPD x, Y13, Y14; VADDPD Y13, Y13, x; \
	VMOVUPD tanhHigh<>(SB), Y9; VMINPD x, Y9, x; \
	REDUCE(x); \
	VADDPD Y9, Y9, Y9; VSUBPD one<>(SB), Y9, Y10; VFMADD213PD Y10, Y9, x; \
	VADDPD two<>(SB), x, Y9; VDIVPD Y9, x, x; VORPD Y14, x, x

// LOG writes x as 2ᵏ·m with m within a factor √2 of 1, and sums the series of ln m in
// s = (m − 1)/(m + 1). Its last two lines deal with 0, infinity, negative numbers and NaN.
#define LOG(o, x) \
	VCMPPD $1, leastNormal<>(SB), x, Y13; VMULPD two54<>(SB), x, Y9; VBLENDVPD Y13, Y9, x, Y9; \
	VPADDQ rootHalfToOne<>(SB), Y9, Y9; VPSRLQ $52, Y9, Y14; VPOR two52<>(SB), Y14, Y14; \
	VSUBPD logShift<>(SB), Y14, Y14; VANDPD fiftyFour<>(SB), Y13, Y13; VSUBPD Y13, Y14, Y14; \
	VPAND mantissa<>(SB), Y9, Y9; VPADDQ rootHalf<>(SB), Y9, Y9; \
	VADDPD one<>(SB), Y9, Y10; VSUBPD one<>(SB), Y9, Y9; VDIVPD Y10, Y9, Y9; \
	VMULPD Y9, Y9, Y10; VMULPD Y10, Y10, Y13; VMOVUPD l19<>(SB), Y11; VMOVUPD l17<>(SB), Y12; \
	VFMADD213PD l15<>(SB), Y13, Y11; VFMADD213PD l13<>(SB), Y13, Y12; \
	VFMADD213PD l11<>(SB), Y13, Y11; VFMADD213PD l9<>(SB), Y13, Y12; \
	VFMADD213PD l7<>(SB), Y13, Y11; VFMADD213PD l5<>(SB), Y13, Y12; \
	VFMADD213PD l3<>(SB), Y13, Y11; VFMADD213PD two<>(SB), Y13, Y12; \
	VFMADD231PD Y10, Y11, Y12; VMULPD Y12, Y9, Y9; \
	VFMADD231PD ln2Lo<>(SB), Y14, Y9; VFMADD231PD ln2Hi<>(SB), Y14, Y9; \
	VXORPD Y10, Y10, Y10; VCMPPD $0, Y10, x, Y11; VBLENDVPD Y11, minusInfinity<>(SB), Y9, Y9; VCMPPD $9, Y10, x, Y10; \
	VCMPPD $0, infinity<>(SB), x, Y11; VBLENDVPD Y11, x, Y9, x; VORPD Y10, x, x

#define LOAD(o, x) VMOVUPD o(AX), x
#define LOADK(o, x) VMOVAPD Y8, x
#define STORE(o, x) VMOVUPD x, o(AX)
#define ADD(o, x) VADDPD o(AX), x, x
#define ADDK(o, x) VADDPD Y8, x, x
#define SUB(o, x) VSUBPD o(AX), x, x
#define SUBFROM(o, x) VMOVUPD o(AX), Y9; VSUBPD x, Y9, x
#define SUBFROMK(o, x) VSUBPD x, Y8, x
#define MUL(o, x) VMULPD o(AX), x, x
#define MULK(o, x) VMULPD Y8, x, x
#define DIV(o, x) VDIVPD o(AX), x, x
#define DIVINTO(o, x) VMOVUPD o(AX), Y9; VDIVPD x, Y9, x
#define SQUARE(o, x) VMULPD x, x, x
#define LOADADDK(o, x) VADDPD o(AX), Y8, x
#define LOADMUL(o, x) VMOVUPD o(AX), x; VMULPD o(BX), x, x
#define LOADMULK(o, x) VMULPD o(AX), Y8, x
#define MULADD(o, x) VMOVUPD o(AX), Y9; VFMADD213PD o(BX), Y9, x
#define MULKADD(o, x) VFMADD213PD o(BX), Y8, x
#define MULADDK(o, x) VFMADD132PD o(AX), Y8, x
#define MULSUB(o, x) VMOVUPD o(AX), Y9; VFMSUB213PD o(BX), Y9, x
#define MULSUBFROM(o, x) VMOVUPD o(AX), Y9; VFNMADD213PD o(BX), Y9, x
#define ADDMUL(o, x) VMOVUPD o(AX), Y9; VFMADD231PD o(BX), Y9, x
#define ADDMULK(o, x) VFMADD231PD o(AX), Y8, x
#define SUBMUL(o, x) VMOVUPD o(AX), Y9; VFNMADD231PD o(BX), Y9, x
#define MIN(o, x) VMINPD o(AX), x, Y9; ORDERED(o, x)
#define MAX(o, x) VMAXPD o(AX), x, Y9; ORDERED(o, x)
#define LESS(o, x) COMPARE(o, x, $17)
#define LESSEQ(o, x) COMPARE(o, x, $18)
#define GREATER(o, x) COMPARE(o, x, $30)
#define GREATEREQ(o, x) COMPARE(o, x, $29)
#define EQUAL(o, x) COMPARE(o, x, $0)
#define CHOOSE(o, x) VXORPD Y9, Y9, Y9; VCMPPD $0, Y9, x, Y9; VMOVUPD o(AX), Y10; VBLENDVPD Y9, o(BX), Y10, Y9; VCMPPD $3, x, x, x; VORPD Y9, x, x
#define OTHERWISE(o, x) VCMPPD $3, x, x, Y9; VBLENDVPD Y9, o(AX), x, x
#define ABS(o, x) VANDPD absMask<>(SB), x, x
#define SQRT(o, x) VSQRTPD x, x
#define FLOOR(o, x) VROUNDPD $9, x, x

XA(load<>, LOAD)
XK(loadK<>, LOADK)
XA(store<>, STORE)
XA(add<>, ADD)
XK(addK<>, ADDK)
XA(sub<>, SUB)
XA(subFrom<>, SUBFROM)
XK(subFromK<>, SUBFROMK)
XA(mul<>, MUL)
XK(mulK<>, MULK)
XA(div<>, DIV)
XA(divInto<>, DIVINTO)
X(square<>, SQUARE)
XAK(loadAddK<>, LOADADDK)
XAB(loadMul<>, LOADMUL)
XAK(loadMulK<>, LOADMULK)
XAB(mulAdd<>, MULADD)
XKB(mulKAdd<>, MULKADD)
XAK(mulAddK<>, MULADDK)
XAB(mulSub<>, MULSUB)
XAB(mulSubFrom<>, MULSUBFROM)
XAB(addMul<>, ADDMUL)
XAK(addMulK<>, ADDMULK)
XAB(subMul<>, SUBMUL)
XA(min<>, MIN)
XA(max<>, MAX)
XA(less<>, LESS)
XA(lessEq<>, LESSEQ)
XA(greater<>, GREATER)
XA(greaterEq<>, GREATEREQ)
XA(equal<>, EQUAL)
XAB(choose<>, CHOOSE)
XA(otherwise<>, OTHERWISE)
X(abs<>, ABS)
X(sqrt<>, SQRT)
X(floor<>, FLOOR)
X(exp<>, EXP)
X(log<>, LOG)
X(tanh<>, TANH)

#define GATHER(x) VCMPPD $4, Y8, x, x; VMOVMSKPD x, BX; SHLL $4, AX; ORL BX, AX

// halt returns from runThreaded, whose frame is empty: R8 points at its result.
HANDLER(halt<>)
	VXORPD Y8, Y8, Y8
	XORL   AX, AX
	GATHER(Y7); GATHER(Y6); GATHER(Y5); GATHER(Y4); GATHER(Y3); GATHER(Y2); GATHER(Y1); GATHER(Y0)
	MOVL   AX, (R8)
	VZEROUPPER
	RET

DATA table<>+0(SB)/8, $halt<>(SB)
DATA table<>+8(SB)/8, $load<>(SB)
DATA table<>+16(SB)/8, $loadK<>(SB)
DATA table<>+24(SB)/8, $store<>(SB)
DATA table<>+32(SB)/8, $add<>(SB)
DATA table<>+40(SB)/8, $addK<>(SB)
DATA table<>+48(SB)/8, $sub<>(SB)
DATA table<>+56(SB)/8, $subFrom<>(SB)
DATA table<>+64(SB)/8, $subFromK<>(SB)
DATA table<>+72(SB)/8, $mul<>(SB)
DATA table<>+80(SB)/8, $mulK<>(SB)
DATA table<>+88(SB)/8, $div<>(SB)
DATA table<>+96(SB)/8, $divInto<>(SB)
DATA table<>+104(SB)/8, $square<>(SB)
DATA table<>+112(SB)/8, $loadAddK<>(SB)
DATA table<>+120(SB)/8, $loadMul<>(SB)
DATA table<>+128(SB)/8, $loadMulK<>(SB)
DATA table<>+136(SB)/8, $mulAdd<>(SB)
DATA table<>+144(SB)/8, $mulKAdd<>(SB)
DATA table<>+152(SB)/8, $mulAddK<>(SB)
DATA table<>+160(SB)/8, $mulSub<>(SB)
DATA table<>+168(SB)/8, $mulSubFrom<>(SB)
DATA table<>+176(SB)/8, $addMul<>(SB)
DATA table<>+184(SB)/8, $addMulK<>(SB)
DATA table<>+192(SB)/8, $subMul<>(SB)
DATA table<>+200(SB)/8, $min<>(SB)
DATA table<>+208(SB)/8, $max<>(SB)
DATA table<>+216(SB)/8, $less<>(SB)
DATA table<>+224(SB)/8, $lessEq<>(SB)
DATA table<>+232(SB)/8, $greater<>(SB)
DATA table<>+240(SB)/8, $greaterEq<>(SB)
DATA table<>+248(SB)/8, $equal<>(SB)
DATA table<>+256(SB)/8, $choose<>(SB)
DATA table<>+264(SB)/8, $otherwise<>(SB)
DATA table<>+272(SB)/8, $abs<>(SB)
DATA table<>+280(SB)/8, $sqrt<>(SB)
DATA table<>+288(SB)/8, $floor<>(SB)
DATA table<>+296(SB)/8, $exp<>(SB)
DATA table<>+304(SB)/8, $log<>(SB)
DATA table<>+312(SB)/8, $tanh<>(SB)
GLOBL table<>(SB), RODATA, $320

// func handlers() *[opCount]uintptr
TEXT ·handlers(SB), NOSPLIT, $0-8
	LEAQ table<>(SB), AX
	MOVQ AX, ret+0(FP)
	RET

// func runThreaded(code *thread, regs *Reg, n int) uint32
TEXT ·runThreaded(SB), NOSPLIT|NOFRAME, $0-28
	MOVQ code+0(FP), SI
	MOVQ regs+8(FP), DI
	MOVQ n+16(FP), CX
	LEAQ ret+24(FP), R8
	MOVQ (SI), DX
	JMP  DX
