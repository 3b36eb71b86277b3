; ==== lazy+aarch64
G_M000_IG01:
       mrs      x17, tpidr_el0
       ldp      x3, x16, [x17, #0x40]
       add      x4, x3, x1
       cmp      x4, x16
       csel     x3, xzr, x3, hi
       b.hi     G_M000_IG02
       str      x4, [x17, #0x40]
       str      x0, [x3, #8]!
       str      w2, [x3, #8]
G_M000_IG02:
       mov      x0, x3
       ret
; ==== lazy+aarch64+regs+spill
; Final local variable assignments
;  tmp0       i64     [x29+0x18]   spilled: pressure
;  tmp1       i64     [x29+0x20]   spilled: pressure
;  tmp2       i32     [x29+0x30]   spilled: pressure
;  tmp3       ref     [x29+0x28]   spilled: pressure
G_M000_IG01:
       stp      x29, x30, [sp, #-0x40]!
       str      x19, [sp, #0x10]
       mov      x29, sp
       stp      x0, x1, [x29, #0x18]              ; spill tmp0 tmp1
       str      w2, [x29, #0x30]                  ; spill tmp2
       ldp      x0, x1, [x29, #0x18]              ; reload tmp0 tmp1
       ldr      w2, [x29, #0x30]                  ; reload tmp2
       mrs      x17, tpidr_el0
       ldp      x3, x16, [x17, #0x40]
       add      x19, x3, x1
       cmp      x19, x16
       csel     x3, xzr, x3, hi
       b.hi     G_M000_IG02
       str      x19, [x17, #0x40]
       str      x0, [x3, #8]!
       str      w2, [x3, #8]
G_M000_IG02:
       str      x3, [x29, #0x28]                  ; spill tmp3
       ldr      x0, [x29, #0x28]                  ; reload tmp3
       ldr      x19, [sp, #0x10]
       ldp      x29, x30, [sp], #0x40
       ret
