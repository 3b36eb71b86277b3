// Tail calls that need more stack arguments than their caller has, by each kind of dispatch. Each chain is too deep for
// the stack unless the frames go.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly wide_tail_calls { }

// Too large for registers, as an argument and as a result.
.class public sequential sealed Wide extends [mscorlib]System.ValueType
{
  .field public int64 Left
  .field public int64 Sum
  .field public string Text
}

.class interface public abstract IStep
{
  .method public newslot abstract virtual instance valuetype Wide Step(valuetype Wide state) { }
}

.class public sealed StepDelegate extends [mscorlib]System.MulticastDelegate
{
  .method public specialname rtspecialname instance void .ctor(object target, native int code) runtime managed { }
  .method public virtual instance valuetype Wide Invoke(valuetype Wide state) runtime managed { }
}

.class public Stepper extends [mscorlib]System.Object implements IStep
{
  .method public specialname rtspecialname instance void .ctor()
  {
    ldarg.0  call instance void [mscorlib]System.Object::.ctor()  ret
  }

  .method public newslot virtual instance valuetype Wide Step(valuetype Wide state) noinlining
  {
    ldarg state  ldfld int64 Wide::Left  ldarg state  ldfld int64 Wide::Sum  ldarg state  ldfld string Wide::Text
    tail. call valuetype Wide Program::Next(int64, int64, string)  ret
  }

  .method public newslot virtual instance valuetype Wide Generic<T>(valuetype Wide state) noinlining
  {
    ldarg state  tail. call valuetype Wide Stepper::Shared<!!T>(valuetype Wide)  ret
  }

  // It counts only if its context argument arrives.
  .method public static valuetype Wide Shared<T>(valuetype Wide state) noinlining
  {
    ldarg state  ldfld int64 Wide::Left
    ldarg state  ldfld int64 Wide::Sum  ldarg state  ldfld string Wide::Text  isinst !!T  ldnull  cgt.un  conv.i8  add
    ldarg state  ldfld string Wide::Text
    tail. call valuetype Wide Program::Next(int64, int64, string)  ret
  }
}

.class public sequential sealed Counter extends [mscorlib]System.ValueType implements IStep
{
  .field public int32 Steps

  .method public newslot virtual final instance valuetype Wide Step(valuetype Wide state) noinlining
  {
    ldarg.0  ldarg.0  ldfld int32 Counter::Steps  ldc.i4.1  add  stfld int32 Counter::Steps
    ldarg state  ldfld int64 Wide::Left  ldarg state  ldfld int64 Wide::Sum  ldarg state  ldfld string Wide::Text
    tail. call valuetype Wide Program::Next(int64, int64, string)  ret
  }
}

.class public abstract sealed Program extends [mscorlib]System.Object
{
  .field static int32 Way
  .field static class Stepper Object
  .field static class StepDelegate Delegate
  .field static valuetype Counter[] Counters

  .method public static valuetype Wide Next(int64 left, int64 sum, string text) noinlining
  {
    .locals init (valuetype Wide state)
    ldloca state  ldarg left  ldc.i8 1  sub  stfld int64 Wide::Left
    ldloca state  ldarg sum  ldarg left  add  stfld int64 Wide::Sum
    ldloca state  ldarg text  stfld string Wide::Text
    ldarg left  brfalse done
    ldsfld int32 Program::Way  switch (by_name, by_table, by_interface, by_delegate, by_pointer, by_lookup, by_context, by_ref)
  done:
    ldloc state  ret
  by_name:
    ldsfld class Stepper Program::Object  ldloc state  tail. call instance valuetype Wide Stepper::Step(valuetype Wide)  ret
  by_table:
    ldsfld class Stepper Program::Object  ldloc state  tail. callvirt instance valuetype Wide Stepper::Step(valuetype Wide)  ret
  by_interface:
    ldsfld class Stepper Program::Object  ldloc state  tail. callvirt instance valuetype Wide IStep::Step(valuetype Wide)  ret
  by_delegate:
    ldsfld class StepDelegate Program::Delegate  ldloc state
    tail. callvirt instance valuetype Wide StepDelegate::Invoke(valuetype Wide)  ret
  by_pointer:
    ldsfld class Stepper Program::Object  ldloc state  ldftn instance valuetype Wide Stepper::Step(valuetype Wide)
    tail. calli instance valuetype Wide(valuetype Wide)  ret
  by_lookup:
    ldsfld class Stepper Program::Object  ldloc state
    tail. callvirt instance valuetype Wide Stepper::Generic<string>(valuetype Wide)  ret
  by_context:
    ldloc state  tail. call valuetype Wide Stepper::Shared<string>(valuetype Wide)  ret
  by_ref:
    ldsfld valuetype Counter[] Program::Counters  ldc.i4.0  ldelema Counter  ldloc state
    tail. call instance valuetype Wide Counter::Step(valuetype Wide)  ret
  }

  .method static int8 Narrow(valuetype Wide state) noinlining
  {
    ldarg state  ldfld int64 Wide::Sum  conv.i1  ret
  }

  .method static int32 Widened(int64 sum) noinlining
  {
    .locals init (valuetype Wide state)
    ldloca state  ldarg sum  stfld int64 Wide::Sum
    ldloc state  tail. call int8 Program::Narrow(valuetype Wide)  ret
  }

  .method static void Print(valuetype Wide state) noinlining
  {
    ldstr "{0} {1}"  ldarg state  ldfld string Wide::Text  ldarg state  ldfld int64 Wide::Sum  box [mscorlib]System.Int64
    call void [mscorlib]System.Console::WriteLine(string, object, object)  ret
  }

  .method static void Run(int64 depth) noinlining
  {
    ldarg depth  ldc.i8 0  ldstr "way "  ldsfld int32 Program::Way  box [mscorlib]System.Int32
    call string [mscorlib]System.String::Concat(object, object)
    call valuetype Wide Program::Next(int64, int64, string)
    tail. call void Program::Print(valuetype Wide)  ret
  }

  .method static void Main()
  {
    .entrypoint
    newobj instance void Stepper::.ctor()  dup  stsfld class Stepper Program::Object
    ldftn instance valuetype Wide Stepper::Step(valuetype Wide)
    newobj instance void StepDelegate::.ctor(object, native int)  stsfld class StepDelegate Program::Delegate
    ldc.i4.1  newarr Counter  stsfld valuetype Counter[] Program::Counters
  again:
    ldc.i8 300000  call void Program::Run(int64)
    ldsfld int32 Program::Way  ldc.i4.1  add  dup  stsfld int32 Program::Way  ldc.i4.8  blt again
    ldsfld valuetype Counter[] Program::Counters  ldc.i4.0  ldelema Counter  ldfld int32 Counter::Steps
    call void [mscorlib]System.Console::WriteLine(int32)
    ldc.i8 0x1FE  call int32 Program::Widened(int64)  call void [mscorlib]System.Console::WriteLine(int32)

    ldnull  stsfld class Stepper Program::Object  ldc.i4.2  stsfld int32 Program::Way
    .try { ldc.i8 1  call void Program::Run(int64)  leave end }
    catch [mscorlib]System.NullReferenceException
    {
      pop  ldstr "no object"  call void [mscorlib]System.Console::WriteLine(string)  leave end
    }
  end:
    ret
  }
}
