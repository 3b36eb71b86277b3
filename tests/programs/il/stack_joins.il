// Evaluation stacks that differ in type between the paths to a block, structs that trade places round a loop, and
// the instructions that C# never emits.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly stack_joins { }

.class public sequential sealed Pair extends [mscorlib]System.ValueType
{
  .field public int64 First
  .field public string Second
}

.class public abstract sealed Program extends [mscorlib]System.Object
{
  .method static int64 Integers(int32 narrow) noinlining
  {
    ldarg narrow  brtrue wide
    ldc.i4.m1  br join
  wide:
    ldc.i8 0x100000000  conv.i
  join:
    ldc.i4.2  mul  conv.i8  ret
  }

  .method static float64 Floats(int32 single) noinlining
  {
    ldarg single  brfalse double
    ldc.r4 0.5  br join
  double:
    ldc.r8 0.1
  join:
    ret
  }

  .method static int32 WideSwitch(native int index) noinlining
  {
    ldc.i4.s 10  ldarg index  switch (zero, one, zero)
    ldc.i4.3  add
  one:
    ldc.i4.1  add
  zero:
    ret
  }

  .method static void Trade(int32 laps) noinlining
  {
    .locals init (valuetype Pair a, valuetype Pair b)
    ldloca a  ldstr "a"  stfld string Pair::Second
    ldloca b  ldstr "b"  stfld string Pair::Second
    ldloc a  ldloc b
  lap:
    stloc a  stloc b  ldloc a  ldloc b
    ldloca a  initobj Pair
    ldarg laps  ldc.i4.1  sub  dup  starg laps  brtrue lap
    ldfld string Pair::Second  call void [mscorlib]System.Console::WriteLine(string)
    stloc a  ldloca b  ldloca a  cpobj Pair
    ldloc b  ldfld string Pair::Second  call void [mscorlib]System.Console::WriteLine(string)
    ret
  }

  // The back edge is the first to show that the stack holds a float64 and a native int.
  .method static void Widens(int32 laps) noinlining
  {
    .locals init (native int total)
    ldc.r4 0.5  ldc.i4.m1
  lap:
    ldc.i8 0x100000000  conv.i  add  stloc total  ldc.r8 0.1  add  ldloc total
    ldarg laps  ldc.i4.1  sub  dup  starg laps  brtrue lap
    conv.i8  call void [mscorlib]System.Console::WriteLine(int64)
    call void [mscorlib]System.Console::WriteLine(float64)
    ret
  }

  .method static int32 Difference(int8 a, int32 b) noinlining
  {
    ldarg a  ldarg b  sub  ret
  }

  .method static int32 Jumps(int8 a, int32 b) noinlining
  {
    ldc.i4 1000  starg b
    jmp int32 Program::Difference(int8, int32)
  }

  .method static unsigned int8 Narrows(int32 wide) noinlining
  {
    ldarg wide  ret
  }

  .method static void Main()
  {
    .entrypoint
    ldc.i4.0  call int64 Program::Integers(int32)  call void [mscorlib]System.Console::WriteLine(int64)
    ldc.i4.1  call int64 Program::Integers(int32)  call void [mscorlib]System.Console::WriteLine(int64)
    ldc.i4.0  call float64 Program::Floats(int32)  call void [mscorlib]System.Console::WriteLine(float64)
    ldc.i4.1  call float64 Program::Floats(int32)  call void [mscorlib]System.Console::WriteLine(float64)
    ldc.i4.1  conv.i  call int32 Program::WideSwitch(native int)  call void [mscorlib]System.Console::WriteLine(int32)
    ldc.i4.2  conv.i  call int32 Program::WideSwitch(native int)  call void [mscorlib]System.Console::WriteLine(int32)
    ldc.i8 0x100000001  conv.i  call int32 Program::WideSwitch(native int)  call void [mscorlib]System.Console::WriteLine(int32)
    ldc.i4.2  call void Program::Trade(int32)
    ldc.i4.3  call void Program::Trade(int32)
    ldc.i4.3  call void Program::Widens(int32)
    ldc.i4 0x1FF  ldc.i4.0  call int32 Program::Jumps(int8, int32)  call void [mscorlib]System.Console::WriteLine(int32)
    ldc.i4.m1  call unsigned int8 Program::Narrows(int32)  call void [mscorlib]System.Console::WriteLine(int32)
    ret
  }
}
