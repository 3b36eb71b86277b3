; ==== lazy
; Final local variable assignments
;  arg0       ref                  enregistered
;  arg1       i32                  enregistered
;  loc0       i32                  enregistered
;  loc1       i32                  enregistered
G_M000_IG01:
       push     rbp
       lea      rbp, [rsp]
       test     esi, esi
       jle      SHORT G_M000_IG06
G_M000_IG02:
       mov      eax, dword ptr [rdi+8]
       test     eax, eax
       je       SHORT G_M000_IG07
       mov      ecx, dword ptr [rdi+0x10]
       cmp      esi, 1
       jle      SHORT G_M000_IG05
G_M000_IG03:
       mov      edx, 1
       nop      dword ptr [rax]
G_M000_IG04:  ;; loop depth 1
       cmp      edx, eax
       jae      SHORT G_M000_IG08
       add      ecx, dword ptr [rdi+rdx*4+0x10]
       add      edx, 1
       cmp      edx, esi
       jl       SHORT G_M000_IG04
G_M000_IG05:
       mov      eax, ecx
       pop      rbp
       ret
G_M000_IG06:
       xor      ecx, ecx
       jmp      SHORT G_M000_IG05
G_M000_IG07:  ;; cold stub
       call     ThrowRange
       int3
G_M000_IG08:  ;; loop depth 1, cold stub
       call     ThrowRange
       int3
