//! The SDK's compilers and its build tool, running on ThruJIT.

use std::fs;
use std::process::Command;
use std::time::Duration;

use xtask::project_path;

use crate::harness::{SDK, command, read_log, run_within};
use crate::{assert_mostly_compiled, fixture, run_everything_on_thrujit, succeeds};

/// Checks that a compiler writes the same `Out.dll` and `Out.pdb` on ThruJIT as on the stock runtime.
fn assert_same_output(compiler: &str, flags: &[&str], sources: &[&str], assembly: &str) {
    // The folder's name reaches the output, so both runs use one.
    let folder = tempfile::tempdir().unwrap();
    let output = |mut launcher: Command| {
        launcher.arg(SDK.path(compiler)).args(flags).args(SDK.references("Microsoft.NETCore.App").unwrap());
        launcher.args(sources.iter().map(|source| project_path(source))).current_dir(&folder);
        let outcome = run_within(&mut launcher, Duration::from_secs(1200));
        assert_eq!(outcome.code, 0, "{}{}", outcome.stdout, outcome.stderr);
        ["Out.dll", "Out.pdb"].map(|name| {
            let bytes = fs::read(folder.path().join(name)).unwrap();
            fs::remove_file(folder.path().join(name)).unwrap();
            bytes
        })
    };
    let log = tempfile::NamedTempFile::new().unwrap();
    let (stock, ours) =
        (output(command(SDK.install().root().join("dotnet"))), output(run_everything_on_thrujit(log.path())));
    assert!(stock == ours, "the outputs differ");
    assert_mostly_compiled(log.path(), assembly);
}

#[test]
fn roslyn_writes_the_same_bytes() {
    let flags = [
        "-nologo",
        "-noconfig",
        "-deterministic",
        "-optimize+",
        "-unsafe+",
        "-debug:portable",
        "-t:library",
        "-out:Out.dll",
    ];
    let sources = [
        "hosts/coreclr/launcher/driver/Driver.cs",
        "hosts/coreclr/launcher/driver/Instantiations.cs",
        "hosts/coreclr/launcher/driver/Names.cs",
        "tests/fixtures/Workload.cs",
    ];
    assert_same_output("Roslyn/bincore/csc.dll", &flags, &sources, "Microsoft.CodeAnalysis.CSharp");
}

#[test]
#[ignore = "takes minutes: .ci/full runs it"]
fn the_fsharp_compiler_writes_the_same_bytes() {
    let core = format!("-r:{}", SDK.path("FSharp/FSharp.Core.dll").display());
    let flags = [
        "--nologo",
        "--deterministic+",
        "--optimize+",
        "--debug:portable",
        "--targetprofile:netcore",
        "--noframework",
        "--nocopyfsharpcore",
        "--out:Out.dll",
        "--target:library",
        &core,
    ];
    assert_same_output("FSharp/fsc.dll", &flags, &["tests/fixtures/Calculator.fs"], "FSharp.Compiler.Service");
}

/// Its build starts a program on the stock runtime. Restoring it needs no package.
const PROJECT: &str = r#"<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <OutputType>Exe</OutputType>
    <TargetFramework>net10.0</TargetFramework>
    <UseAppHost>false</UseAppHost>
    <NuGetAudit>false</NuGetAudit>
  </PropertyGroup>
  <Target Name="Child" AfterTargets="Build">
    <Exec Command="&quot;$(STOCK_DOTNET)&quot; &quot;$(CHILD)&quot; &lt;/dev/null >child.txt" />
  </Target>
</Project>"#;

#[test]
fn dotnet_build_runs_after_thru_env_and_starts_a_stock_child() {
    let (project, home) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let (file, log) = (|name| project.path().join(name), home.path().join("log"));
    fs::write(file("App.csproj"), PROJECT).unwrap();
    fs::write(file("App.cs"), "System.Console.WriteLine(\"built and run\");").unwrap();
    fs::write(file("nuget.config"), "<configuration><packageSources><clear /></packageSources></configuration>")
        .unwrap();

    let script =
        r#"eval "$("$0" env)" && dotnet build -c Release -o out --disable-build-servers && dotnet out/App.dll"#;
    let mut shell = command("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_thru")]).current_dir(&project);
    shell.env("STOCK_DOTNET", SDK.install().root().join("dotnet")).env("CHILD", fixture("Echo.cs"));
    shell.env("THRU_METHODS", "all").env("THRU_LOG", &log);
    shell.envs(["XDG_CACHE_HOME", "DOTNET_CLI_HOME"].map(|name| (name, home.path())));
    let quiet =
        ["CLI_TELEMETRY_OPTOUT", "CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE", "SKIP_WORKLOAD_INTEGRITY_CHECK", "NOLOGO"];
    shell.envs(quiet.map(|name| (format!("DOTNET_{name}"), "true"))).env("DOTNET_GENERATE_ASPNET_CERTIFICATE", "false");
    assert!(succeeds(&mut shell).ends_with("built and run\n"));

    assert_eq!(fs::read_to_string(file("child.txt")).unwrap(), ":");
    let log = read_log(&log);
    let has_compiled = |assembly: &str| log.iter().any(|line| line.assembly == assembly && line.outcome == "compiled");
    assert!(has_compiled("Microsoft.Build") && has_compiled("App") && !has_compiled("Echo"));
    assert!(!log.iter().any(|line| line.reason.starts_with("compiler bug")));
}
