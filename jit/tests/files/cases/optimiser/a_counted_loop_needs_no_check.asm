; ==== lazy
; Final local variable assignments
;  arg0       ref                  enregistered
;  loc0       i32                  enregistered
;  loc1       i32                  enregistered
G_M000_IG01:
       mov      eax, dword ptr [rdi+8]
       test     eax, eax
       jle      SHORT G_M000_IG06
G_M000_IG02:
       mov      ecx, 4
       cmp      eax, 4
       cmovg    ecx, eax
       sub      ecx, 4
       test     ecx, ecx
       jbe      SHORT G_M000_IG08
G_M000_IG03:
       xor      edx, edx
       xor      esi, esi
       nop      dword ptr [rax]
G_M000_IG04:  ;; loop depth 1
       mov      r8d, dword ptr [rdi+rdx*4+0x10]
       mov      r9d, dword ptr [rdi+rdx*4+0x14]
       mov      r10d, dword ptr [rdi+rdx*4+0x18]
       mov      r11d, dword ptr [rdi+rdx*4+0x1C]
       add      edx, 4
       add      r8d, r9d
       add      r8d, r10d
       add      r8d, r11d
       add      esi, r8d
       cmp      edx, ecx
       jb       SHORT G_M000_IG04
G_M000_IG05:  ;; loop depth 1
       add      esi, dword ptr [rdi+rdx*4+0x10]
       add      edx, 1
       cmp      edx, eax
       jl       SHORT G_M000_IG05
       jmp      SHORT G_M000_IG07
G_M000_IG06:
       xor      esi, esi
G_M000_IG07:
       mov      eax, esi
       ret
G_M000_IG08:
       xor      edx, edx
       xor      esi, esi
       jmp      SHORT G_M000_IG05
