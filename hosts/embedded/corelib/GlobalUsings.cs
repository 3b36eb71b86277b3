global using System.Collections;
global using System.Collections.Generic;
global using System.Diagnostics;
global using System.Globalization;
global using System.Numerics;
global using System.Runtime;
global using System.Runtime.CompilerServices;
global using System.Runtime.ExceptionServices;
global using System.Runtime.InteropServices;
global using System.Text;
global using System.Threading;
global using System.Threading.Tasks;
global using static System.Runtime.CompilerServices.MethodImplOptions;
global using Bytes = System.ReadOnlySpan<byte>;
global using Chars = System.ReadOnlySpan<char>;

[module: SkipLocalsInit]
