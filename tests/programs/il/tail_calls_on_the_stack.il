// Tail calls whose stack arguments change places, made directly and through an interface, with a result in a buffer.
// The chain is too deep for the stack unless the frames go.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly tail_calls_on_the_stack { }

.class public sequential sealed Wide extends [mscorlib]System.ValueType
{
  .field public int64 Sum
  .field public int64 Last
  .field public string Text
}

.class public interface abstract IStep
{
  .method public abstract virtual instance valuetype Wide Rotate(int64 a, int64 b, int64 c, int64 d, int64 e, int64 f, int64 g, int64 h, int64 i, string text, valuetype Wide wide, int32 left) { }
}

.class public Program extends [mscorlib]System.Object implements IStep
{
  .method public specialname rtspecialname instance void .ctor()
  {
    ldarg.0 call instance void [mscorlib]System.Object::.ctor() ret
  }

  .method public virtual instance valuetype Wide Rotate(int64 a, int64 b, int64 c, int64 d, int64 e, int64 f, int64 g, int64 h, int64 i, string text, valuetype Wide wide, int32 left) noinlining
  {
    .maxstack 16
    ldarg left brtrue More
    ldarga wide ldarg i stfld int64 Wide::Last
    ldarg wide ret
  More:
    ldarg.0 ldarg i ldarg a ldarg b ldarg c ldarg d ldarg e ldarg f ldarg g ldarg h
    ldarga wide ldfld string Wide::Text
    ldarga wide ldarg text stfld string Wide::Text
    ldarg wide ldarg left ldc.i4.1 sub
    tail. call instance valuetype Wide Program::Add(int64, int64, int64, int64, int64, int64, int64, int64, int64, string, valuetype Wide, int32)
    ret
  }

  .method instance valuetype Wide Add(int64 a, int64 b, int64 c, int64 d, int64 e, int64 f, int64 g, int64 h, int64 i, string text, valuetype Wide wide, int32 left) noinlining
  {
    .maxstack 16
    ldarga wide ldarga wide ldfld int64 Wide::Sum ldarg h ldarg i mul add stfld int64 Wide::Sum
    ldarg left ldc.i4 100000 rem brtrue Next
    call void [mscorlib]System.GC::Collect()
  Next:
    ldarg.0 ldarg a ldarg b ldarg c ldarg d ldarg e ldarg f ldarg g ldarg h ldarg i ldarg text ldarg wide ldarg left
    tail. callvirt instance valuetype Wide IStep::Rotate(int64, int64, int64, int64, int64, int64, int64, int64, int64, string, valuetype Wide, int32)
    ret
  }

  .method static void Main()
  {
    .entrypoint
    .maxstack 16
    .locals init (valuetype Wide wide)
    ldloca wide ldstr "in the " ldstr "struct" call string [mscorlib]System.String::Concat(string, string)
    stfld string Wide::Text
    newobj instance void Program::.ctor()
    ldc.i8 1 ldc.i8 2 ldc.i8 3 ldc.i8 4 ldc.i8 5 ldc.i8 6 ldc.i8 7 ldc.i8 8 ldc.i8 9
    ldstr "on the " ldstr "stack" call string [mscorlib]System.String::Concat(string, string)
    ldloc wide ldc.i4 300001
    callvirt instance valuetype Wide IStep::Rotate(int64, int64, int64, int64, int64, int64, int64, int64, int64, string, valuetype Wide, int32)
    stloc wide
    ldloca wide ldfld int64 Wide::Sum call void [mscorlib]System.Console::WriteLine(int64)
    ldloca wide ldfld int64 Wide::Last call void [mscorlib]System.Console::WriteLine(int64)
    ldloca wide ldfld string Wide::Text call void [mscorlib]System.Console::WriteLine(string)
    ret
  }
}
