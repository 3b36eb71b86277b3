// What C# does not emit: an override under another name, arrays with lower bounds, delegates of unknown function
// pointers, a static that is mapped to the image and written, a global method, and a module initialiser.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly loader_corners { }

.data Seed = int32(40)
.field static int32 counter at Seed

.method static specialname rtspecialname void .cctor() { ldstr "module" call void Say(object) ret }
.method static void Say(object it) { ldarg it  call void [mscorlib]System.Console::WriteLine(object)  ret }

.class Base extends [mscorlib]System.Object
{
  .method public specialname rtspecialname instance void .ctor() { ret }
  .method public newslot virtual instance string First() { ldstr "base" ret }
}
.class Renamer extends Base
{
  .method public specialname rtspecialname instance void .ctor() { ret }
  .method public newslot virtual instance string Second() { .override Base::First  ldstr "renamer" ret }
}
.class Follower extends Renamer
{
  .method public specialname rtspecialname instance void .ctor() { ret }
  .method public virtual instance string Second() { ldstr "follower" ret }
}

.class sealed Namer extends [mscorlib]System.MulticastDelegate
{
  .method public specialname rtspecialname instance void .ctor(object, native int) runtime { }
  .method public virtual instance string Invoke(class Base) runtime { }
}

.class public abstract sealed Program extends [mscorlib]System.Object
{
  .method static string First(class Base it) noinlining { ldarg it  callvirt instance string Base::First()  ret }
  .method static string Closed(string text, class Base) { ldarg text  ret }

  .method static void Invoke(object target, native int code) noinlining
  {
    ldarg target  ldarg code  newobj instance void Namer::.ctor(object, native int)
    newobj instance void Renamer::.ctor()  callvirt instance string Namer::Invoke(class Base)  call void Say(object)
    ret
  }

  .method static void Bounded(int32 index) noinlining
  {
    .locals init (string[5...] names)
    ldc.i4.5  ldc.i4.2  newobj instance void string[5...]::.ctor(int32, int32)  stloc names
    .try {
      ldloc names  ldarg index  ldstr "stored"  call instance void string[5...]::Set(int32, string)
      ldloc names  ldarg index  call instance string& string[5...]::Address(int32)  ldind.ref  call void Say(object)
      leave done
    } catch [mscorlib]System.IndexOutOfRangeException {
      pop  ldloc names  call void Say(object)  leave done
    }
    done: ret
  }

  .method static void Main()
  {
    .entrypoint
    .locals init (int32 number)
    newobj instance void Renamer::.ctor()  call string Program::First(class Base)  call void Say(object)
    newobj instance void Follower::.ctor()  call string Program::First(class Base)  call void Say(object)

    ldnull  ldftn string Program::First(class Base)  call void Program::Invoke(object, native int)
    ldstr "closed"  ldftn string Program::Closed(string, class Base)  call void Program::Invoke(object, native int)

    ldc.i4.6  call void Program::Bounded(int32)
    ldc.i4.4  call void Program::Bounded(int32)
    ldc.i4.2  newarr int32  dup  ldc.i4.1  ldc.i4.s 9  call instance void int32[]::Set(int32, int32)
    ldc.i4.1  call instance int32 int32[]::Get(int32)  box int32  call void Say(object)

    ldsfld int32 counter  ldc.i4.2  add  stsfld int32 counter
    ldloca number  mkrefany int32  refanyval int32  ldsfld int32 counter  stind.i4
    ldloc number  box int32  call void Say(object)
    ret
  }
}
