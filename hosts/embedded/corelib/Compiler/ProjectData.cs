namespace Microsoft.VisualBasic.CompilerServices;

// Visual Basic calls these in each `Catch`. They only feed its `Err` object, which this library does not have.
public sealed class ProjectData
{
    ProjectData() { }

    public static void SetProjectError(System.Exception ex) { }
    public static void SetProjectError(System.Exception ex, int lErl) { }
    public static void ClearProjectError() { }
}
