; ==== interval
; Final local variable assignments
;  arg0       i32     [rbp-0x0C]   write-through
G_M000_IG01:
       push     rbp
       push     rbx
       push     rax
       lea      rbp, [rsp+0x10]
       mov      dword ptr [rbp-0xC], edi          ; write-through arg0
; ---- try #1
G_M000_IG02:
       mov      ebx, edi
       call     Work
       mov      edi, ebx
       call     Work
       mov      edi, ebx
       call     Work
       nop
; ---- end of try #1
G_M000_IG03:
       mov      edi, ebx
       call     Work
       mov      eax, ebx
       add      rsp, 8
       pop      rbx
       pop      rbp
       ret
G_M000_IG04:
       mov      ebx, dword ptr [rbp-0xC]          ; home reload arg0
       jmp      SHORT G_M000_IG03
; ---- catch funclet of try #1
G_M000_IG05:
       push     rax
       mov      edi, dword ptr [rbp-0xC]          ; home reload arg0
       call     Work
       mov      edi, dword ptr [rbp-0xC]          ; home reload arg0
       call     Work
       mov      edi, dword ptr [rbp-0xC]          ; home reload arg0
       call     Work
       lea      rax, [G_M000_IG04]
       add      rsp, 8
       ret
