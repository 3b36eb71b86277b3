; ==== lazy+aarch64
G_M000_IG01:
       stp      x29, x30, [sp, #-0x20]!
       str      x19, [sp, #0x10]
       mov      x29, sp
       add      x3, x0, #8
       ldar     w3, [x3]
       add      x4, x0, #0xc
       stlr     w3, [x4]
       ldr      x3, [x1]
       dmb      ishld
       dmb      ish
       str      x3, [x1, #8]
G_M000_IG02:
       ldaxr    x4, [x1]
       add      x16, x4, x3
       stlxr    w17, x16, [x1]
       cbnz     w17, G_M000_IG02
       dmb      ish
G_M000_IG03:
       ldaxr    x19, [x1]
       cmp      x19, x3
       csel     x16, x4, x19, eq
       stlxr    w17, x16, [x1]
       cbnz     w17, G_M000_IG03
       dmb      ish
       add      x0, x0, #0x10
       mov      x1, x2
       bl       WriteBarrier
       mov      x0, x19
       ldr      x19, [sp, #0x10]
       ldp      x29, x30, [sp], #0x20
       ret
; ==== lazy+aarch64+regs+spill
; Final local variable assignments
;  tmp0       ref     [x29+0x10]   spilled: pressure
;  tmp1       i64     [x29+0x18]   spilled: pressure
;  tmp2       ref     [x29+0x20]   spilled: pressure
;  tmp3       i32     [x29+0x58]   spilled: pressure
;  tmp4       byref   [x29+0x28]   spilled: pressure
;  tmp5       byref   [x29+0x30]   spilled: pressure
;  tmp6       i64     [x29+0x38]   spilled: pressure
;  tmp7       i64     [x29+0x40]   spilled: pressure
;  tmp8       i64     [x29+0x48]   spilled: pressure
;  tmp9       byref   [x29+0x50]   spilled: pressure
G_M000_IG01:
       stp      x29, x30, [sp, #-0x60]!
       mov      x29, sp
       stp      x0, x1, [x29, #0x10]              ; spill tmp0 tmp1
       str      x2, [x29, #0x20]                  ; spill tmp2
       ldr      x0, [x29, #0x10]                  ; reload tmp0
       add      x1, x0, #8
       str      x1, [x29, #0x28]                  ; spill tmp4
       ldr      x1, [x29, #0x28]                  ; reload tmp4
       ldar     w1, [x1]
       str      w1, [x29, #0x58]                  ; spill tmp3
       ldr      x0, [x29, #0x10]                  ; reload tmp0
       add      x1, x0, #0xc
       str      x1, [x29, #0x30]                  ; spill tmp5
       ldr      w1, [x29, #0x58]                  ; reload tmp3
       ldr      x0, [x29, #0x30]                  ; reload tmp5
       stlr     w1, [x0]
       ldr      x1, [x29, #0x18]                  ; reload tmp1
       ldr      x0, [x1]
       str      x0, [x29, #0x38]                  ; spill tmp6
       dmb      ishld
       dmb      ish
       ldr      x0, [x29, #0x38]                  ; reload tmp6
       ldr      x1, [x29, #0x18]                  ; reload tmp1
       str      x0, [x1, #8]
       ldr      x1, [x29, #0x18]                  ; reload tmp1
       ldr      x0, [x29, #0x38]                  ; reload tmp6
G_M000_IG02:
       ldaxr    x2, [x1]
       add      x16, x2, x0
       stlxr    w17, x16, [x1]
       cbnz     w17, G_M000_IG02
       dmb      ish
       str      x2, [x29, #0x40]                  ; spill tmp7
       ldr      x1, [x29, #0x18]                  ; reload tmp1
       ldp      x0, x2, [x29, #0x38]              ; reload tmp6 tmp7
G_M000_IG03:
       ldaxr    x3, [x1]
       cmp      x3, x0
       csel     x16, x2, x3, eq
       stlxr    w17, x16, [x1]
       cbnz     w17, G_M000_IG03
       dmb      ish
       str      x3, [x29, #0x48]                  ; spill tmp8
       ldr      x0, [x29, #0x10]                  ; reload tmp0
       add      x0, x0, #0x10
       str      x0, [x29, #0x50]                  ; spill tmp9
       ldr      x0, [x29, #0x50]                  ; reload tmp9
       ldr      x1, [x29, #0x20]                  ; reload tmp2
       bl       WriteBarrier
       ldr      x0, [x29, #0x48]                  ; reload tmp8
       ldp      x29, x30, [sp], #0x60
       ret
