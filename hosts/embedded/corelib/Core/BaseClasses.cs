// These give some classes their standard ancestry, and do nothing else.
namespace System
{
    public abstract class MarshalByRefObject { }
}

namespace System.Runtime.ConstrainedExecution
{
    public abstract class CriticalFinalizerObject { }
}
