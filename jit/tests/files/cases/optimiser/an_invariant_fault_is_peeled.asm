; ==== lazy
; Final local variable assignments
;  arg0       ref                  enregistered
;  arg1       i32                  enregistered
;  loc0       i32                  enregistered
;  loc1       i32                  enregistered
G_M000_IG01:
       push     rbp
       push     rbx
       push     rax
       lea      rbp, [rsp+0x10]
       test     esi, esi
       jle      SHORT G_M000_IG07
G_M000_IG02:
       mov      eax, dword ptr [rdi+8]
       test     eax, eax
       je       SHORT G_M000_IG10
       mov      ecx, dword ptr [rdi+0x10]
       cmp      esi, 1
       jle      SHORT G_M000_IG08
G_M000_IG03:
       cmp      esi, eax
       mov      edx, eax
       cmovl    edx, esi
       mov      r8d, 4
       cmp      edx, 4
       cmovg    r8d, edx
       sub      r8d, 4
       cmp      r8d, 1
       jbe      SHORT G_M000_IG09
G_M000_IG04:
       mov      edx, 1
       xchg     ax, ax
G_M000_IG05:  ;; loop depth 1
       mov      r9d, dword ptr [rdi+rdx*4+0x10]
       mov      r10d, dword ptr [rdi+rdx*4+0x14]
       mov      r11d, dword ptr [rdi+rdx*4+0x18]
       mov      ebx, dword ptr [rdi+rdx*4+0x1C]
       add      edx, 4
       add      r9d, r10d
       add      r9d, r11d
       add      r9d, ebx
       add      ecx, r9d
       cmp      edx, r8d
       jb       SHORT G_M000_IG05
G_M000_IG06:  ;; loop depth 1
       cmp      edx, eax
       jae      SHORT G_M000_IG11
       add      ecx, dword ptr [rdi+rdx*4+0x10]
       add      edx, 1
       cmp      edx, esi
       jl       SHORT G_M000_IG06
       jmp      SHORT G_M000_IG08
G_M000_IG07:
       xor      ecx, ecx
G_M000_IG08:
       mov      eax, ecx
       add      rsp, 8
       pop      rbx
       pop      rbp
       ret
G_M000_IG09:
       mov      edx, 1
       jmp      SHORT G_M000_IG06
G_M000_IG10:  ;; cold stub
       call     ThrowRange
       int3
G_M000_IG11:  ;; loop depth 1, cold stub
       call     ThrowRange
       int3
