//! What the listings show of inlining and devirtualisation. The programs themselves check that the results are right.

use std::fs;
use std::path::Path;

use crate::harness::thru;
use crate::{fixture, program, succeeds};

struct Listings {
    stdout: String,
    text: String,
}

impl Listings {
    fn of(assembly: &Path, methods: &str, listed: &str) -> Self {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut thru = thru();
        thru.env("THRU_METHODS", methods).env("DOTNET_JitDisasm", listed).env("DOTNET_JitStdOutFile", file.path());
        let stdout = succeeds(thru.env("THRU_STRESS", "verify").arg("run").arg(assembly));
        Self { stdout, text: fs::read_to_string(file.path()).unwrap() }
    }

    /// The instructions of the method whose name has `name` in it.
    #[track_caller]
    fn code(&self, name: &str) -> Vec<&str> {
        let is_wanted = |listing: &&str| listing.lines().next().is_some_and(|title| title.contains(name));
        let listing = self.text.split("; Assembly listing for method ").find(is_wanted);
        let listing = listing.unwrap_or_else(|| panic!("no listing of {name}"));
        assert!(listing.contains("by ThruJIT"), "{listing}");
        listing.lines().filter(|line| line.starts_with(' ')).map(str::trim).collect()
    }

    /// Checks that the method calls each of `expected`, and else only what matches `allowed`.
    #[track_caller]
    fn calls(&self, name: &str, expected: &[&str], allowed: fn(&str) -> bool) {
        let code = self.code(name);
        let calls: Vec<_> = code.iter().filter(|line| line.starts_with("call")).collect();
        for callee in expected {
            assert!(calls.iter().any(|call| call.contains(callee)), "{name} does not call {callee}: {code:#?}");
        }
        for call in calls {
            assert!(
                allowed(call) || expected.iter().any(|callee| call.contains(callee)),
                "{name} has {call}: {code:#?}"
            );
        }
    }

    fn count(&self, name: &str, text: &str) -> usize {
        self.code(name).iter().filter(|line| line.contains(text)).count()
    }
}

fn is_throw_or_finally(call: &str) -> bool {
    ["Throw", "THROW", "RNGCHKFAIL", "G_M"].iter().any(|part| call.contains(part))
}

#[test]
fn callees_are_inlined_unless_that_is_forbidden() {
    let listings = Listings::of(&program("inlining"), "all", "Sites*:*");
    let kept: [(&str, &[&str]); 13] = [
        (":Arguments", &[]),
        (":Structs", &[]),
        (":FreshLocals", &[]),
        (":NullThis", &[]),
        (":Handlers", &[]),
        (":ClassInit", &[]),
        (":SharedCode", &[]),
        (":Filter", &["KeptInFilter", "KeptGenericCatch"]),
        (":GenericCatch", &["KeptGenericCatch"]),
        (":Pins", &["KeptPinned"]),
        (
            ":Forbidden",
            &["KeptForStackCrawl", "KeptStackAlloc", "KeptRecursive", "KeptByAttribute", "KeptSynchronized"],
        ),
        (":NeverReturns", &["KeptThrow"]),
        (":Rollback", &["KeptAfterRollback"]),
    ];
    for (site, callees) in kept {
        listings.calls(site, callees, |call| !call.contains("Gone") && !call.contains("Kept"));
    }
    for idiom in [":ListLoop", ":DictionaryLoop", ":SpanLoop", ":UsingLoop"] {
        listings.calls(idiom, &[], is_throw_or_finally);
    }
    let is_on_hot_path = |call: &str| {
        ["GetAwaiter", "ValueTaskAwaiter`1[int]:", "ValueTask`1[int]:"].iter().any(|part| call.contains(part))
    };
    let code = listings.code("<AwaitLoop>");
    assert!(!code.iter().any(|line| line.starts_with("call") && is_on_hot_path(line)), "{code:#?}");
}

#[test]
fn known_classes_remove_dispatch_and_tests() {
    let listings = Listings::of(&program("devirtualization"), "all", "Sites:*");
    let is_allocation = |call: &str| call.contains("CORINFO_HELP_NEW");
    for site in [":Sealed(", ":SealedMethod", ":UnmadeBox", ":ReadOnlyStatic"] {
        listings.calls(site, &[], |_| false);
    }
    for site in [":NewObject", ":SharedBox", ":KnownCasts"] {
        listings.calls(site, &[], is_allocation);
    }
    listings.calls(":DefaultComparer", &[], |call| call.contains("STATIC_BASE"));
    listings.calls(":OpenInterface", &["["], |_| false);
    listings.calls(":CovariantStore", &["ARRADDR_ST"], is_allocation);
    listings.calls(":ExactStores", &[], |call| !call.contains("ARRADDR_ST"));
    assert_eq!(listings.count(":OneInitCheck", "Late is initialised"), 1);
    listings.calls(":Table", &[], |_| false);
    listings.calls(":Initializer", &[], |call| call.contains("NEWARR"));
    listings.calls(":ExactAddress", &[], is_throw_or_finally);
    assert_eq!(listings.count(":ReadOnlyStatic", "Seed"), 0);
}

#[test]
fn the_profile_guards_calls_and_moves_what_never_ran() {
    let listings = Listings::of(&fixture("Profiled.cs"), "Profiled:Site", "Profiled:Site");
    assert_eq!(listings.stdout, "7666 1014\n15\nnull\n");
    let code = listings.code(":Site");
    assert!(listings.count(":Site", "Usual") > 0, "{code:#?}");
    let end = code.iter().position(|line| line.starts_with("ret")).unwrap();
    let (usual, cold) = code.split_at(end);
    assert!(!usual.iter().any(|line| line.starts_with("call") && !line.contains("Environment")), "{code:#?}");
    assert!(cold.iter().any(|line| line.contains("Profiled:Never")), "{code:#?}");
}
