; ==== interval
; Final local variable assignments
;  arg0       i32     [rbp-0x04]   write-through
;  arg1       ref                  enregistered
G_M000_IG01:
       push     rbp
       sub      rsp, 0x10
       lea      rbp, [rsp+0x10]
       mov      dword ptr [rbp-4], edi            ; write-through arg0
       mov      dword ptr [rsi+8], edi
       mov      dword ptr [rsi+0xC], edi
; ---- try #1
G_M000_IG02:
       call     Work
       nop
; ---- end of try #1
G_M000_IG03:
       xor      eax, eax
       add      rsp, 0x10
       pop      rbp
       ret
G_M000_IG04:
       mov      eax, dword ptr [rbp-4]            ; home reload arg0
       add      rsp, 0x10
       pop      rbp
       ret
; ---- catch funclet of try #1
G_M000_IG05:
       push     rax
       lea      rax, [G_M000_IG04]
       add      rsp, 8
       ret
; ==== off
; Final local variable assignments
;  arg0       i32     [rbp-0x04]   memory: handler-live
;  arg1       ref                  enregistered
G_M000_IG01:
       push     rbp
       sub      rsp, 0x10
       lea      rbp, [rsp+0x10]
       mov      dword ptr [rbp-4], edi            ; write-through arg0
       mov      edi, dword ptr [rbp-4]            ; home reload arg0
       mov      dword ptr [rsi+8], edi
       mov      edi, dword ptr [rbp-4]            ; home reload arg0
       mov      dword ptr [rsi+0xC], edi
; ---- try #1
G_M000_IG02:
       call     Work
       nop
; ---- end of try #1
G_M000_IG03:
       xor      eax, eax
       add      rsp, 0x10
       pop      rbp
       ret
G_M000_IG04:
       mov      eax, dword ptr [rbp-4]            ; home reload arg0
       add      rsp, 0x10
       pop      rbp
       ret
; ---- catch funclet of try #1
G_M000_IG05:
       push     rax
       lea      rax, [G_M000_IG04]
       add      rsp, 8
       ret
