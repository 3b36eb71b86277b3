; ==== interval+aarch64
; Final local variable assignments
;  arg0       ref                  enregistered
;  arg1       i32                  enregistered
;  loc0       i32     [x29+0x10]   write-through
G_M000_IG01:
       stp      x29, x30, [sp, #-0x20]!
       mov      x29, sp
       mov      w2, #0
       str      w2, [x29, #0x10]                  ; write-through loc0
; ---- try #1
G_M000_IG02:  ;; loop depth 1
       add      x3, x0, #0x10
       ldar     x3, [x3]
       add      x3, x3, #8
       ldar     w3, [x3]
       add      w2, w2, w3
       str      w2, [x29, #0x10]                  ; write-through loc0
       cmp      w3, w1
       b.hs     G_M000_IG05
       cmp      w2, #0x3e8
       b.lt     G_M000_IG02
; ---- end of try #1
G_M000_IG03:
       mov      w0, w2
       ldp      x29, x30, [sp], #0x20
       ret
G_M000_IG04:
       mov      w0, #7
       ldr      w2, [x29, #0x10]                  ; home reload loc0
       mul      w2, w2, w0
       mov      w0, w2
       ldp      x29, x30, [sp], #0x20
       ret
; ---- try #2
G_M000_IG05:  ;; loop depth 1, cold stub
       bl       ThrowRange
       brk      #0
; ---- end of try #2
; ---- catch funclet of try #1, #2
G_M000_IG06:
       str      x30, [sp, #-0x10]!
       adr      x0, G_M000_IG04
       ldr      x30, [sp], #0x10
       ret
; ==== lazy+aarch64
; Final local variable assignments
;  arg0       ref                  enregistered
;  arg1       i32                  enregistered
;  loc0       i32     [x29+0x10]   lazy: stored in stubs only
G_M000_IG01:
       stp      x29, x30, [sp, #-0x20]!
       mov      x29, sp
       mov      w2, #0
; ---- try #1
G_M000_IG02:  ;; loop depth 1
       add      x3, x0, #0x10
       ldar     x3, [x3]
       add      x3, x3, #8
       cmp      x3, #0x10, lsl #12
       b.lo     G_M000_IG06
G_M000_IG03:  ;; loop depth 1
       ldar     w3, [x3]
       add      w2, w2, w3
       cmp      w3, w1
       b.hs     G_M000_IG07
       cmp      w2, #0x3e8
       b.lt     G_M000_IG02
; ---- end of try #1
G_M000_IG04:
       mov      w0, w2
       ldp      x29, x30, [sp], #0x20
       ret
G_M000_IG05:
       mov      w0, #7
       ldr      w2, [x29, #0x10]                  ; home reload loc0
       mul      w2, w2, w0
       mov      w0, w2
       ldp      x29, x30, [sp], #0x20
       ret
; ---- try #2
G_M000_IG06:  ;; loop depth 1, cold stub
       str      w2, [x29, #0x10]                  ; write-through loc0
       b        G_M000_IG03
G_M000_IG07:  ;; loop depth 1, cold stub
       str      w2, [x29, #0x10]                  ; write-through loc0
       bl       ThrowRange
       brk      #0
; ---- end of try #2
; ---- catch funclet of try #1, #2
G_M000_IG08:
       str      x30, [sp, #-0x10]!
       adr      x0, G_M000_IG05
       ldr      x30, [sp], #0x10
       ret
; ==== off+aarch64
; Final local variable assignments
;  arg0       ref                  enregistered
;  arg1       i32                  enregistered
;  loc0       i32     [x29+0x10]   memory: handler-live
G_M000_IG01:
       stp      x29, x30, [sp, #-0x20]!
       mov      x29, sp
       str      wzr, [x29, #0x10]                 ; loc0
; ---- try #1
G_M000_IG02:  ;; loop depth 1
       add      x2, x0, #0x10
       ldar     x2, [x2]
       add      x2, x2, #8
       ldar     w2, [x2]
       ldr      w3, [x29, #0x10]                  ; home reload loc0
       add      w3, w3, w2
       str      w3, [x29, #0x10]                  ; write-through loc0
       cmp      w2, w1
       b.hs     G_M000_IG05
       ldr      w3, [x29, #0x10]                  ; home reload loc0
       cmp      w3, #0x3e8
       b.lt     G_M000_IG02
; ---- end of try #1
G_M000_IG03:
       ldr      w0, [x29, #0x10]                  ; home reload loc0
       ldp      x29, x30, [sp], #0x20
       ret
G_M000_IG04:
       mov      w0, #7
       ldr      w3, [x29, #0x10]                  ; home reload loc0
       mul      w3, w3, w0
       mov      w0, w3
       ldp      x29, x30, [sp], #0x20
       ret
; ---- try #2
G_M000_IG05:  ;; loop depth 1, cold stub
       bl       ThrowRange
       brk      #0
; ---- end of try #2
; ---- catch funclet of try #1, #2
G_M000_IG06:
       str      x30, [sp, #-0x10]!
       adr      x0, G_M000_IG04
       ldr      x30, [sp], #0x10
       ret
