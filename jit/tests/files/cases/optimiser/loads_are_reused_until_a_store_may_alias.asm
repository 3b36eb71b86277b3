; ==== lazy
G_M000_IG01:
       mov      eax, dword ptr [rdi+8]
       mov      dword ptr [rdi+0x10], eax
       mov      dword ptr [rsi], eax
       mov      eax, dword ptr [rdi+8]
       ret
