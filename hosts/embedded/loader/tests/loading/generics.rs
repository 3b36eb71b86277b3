use std::sync::Barrier;

use crate::{TYPES, class, compile, open};

#[test]
fn a_type_can_appear_in_its_own_parent_and_fields() {
    let types = open(&TYPES);
    let curious = class(types, "Curious");
    assert_eq!(curious.parent().unwrap(), Some(class(types, "Base`1<Curious>")));
    assert_eq!(curious.instance_fields().unwrap(), [(16, class(types, "Knot"))]);
}

#[test]
fn reference_types_share_a_body_and_so_do_enums_and_their_integer() {
    let calls = class(open(&TYPES), "Calls");
    compile(calls.method("All").unwrap()).unwrap();
    let bodies = calls.loader().shared_bodies().into_iter().filter(|shared| shared.body.name() == "Keep");
    let mut bodies: Vec<_> = bodies.map(|shared| format!("{} {}", shared.body, shared.instantiations)).collect();
    bodies.sort();
    let expected = [
        "Holder`1[System.__Canon]:Keep(System.__Canon):this 2",
        "Holder`1[byte]:Keep(byte):this 1",
        "Holder`1[int]:Keep(int):this 3",
    ];
    assert_eq!(bodies, expected);
}

#[test]
fn casts_follow_variance() {
    let types = open(&TYPES);
    let cases = [
        ("Producer", "IOut`1<System.Object>", true),
        ("Producer", "IIn`1<System.String>", true),
        ("Producer", "IIn`1<System.Int32>", false),
        ("Producer", "IFixed`1<System.Object>", false),
        ("IOut`1<Producer>", "IOut`1<IOut`1<System.Object>>", true),
        ("IOut`1<System.Int32>", "IOut`1<System.Object>", false),
        ("Loop", "IIn`1<Loop>", false),
        ("System.Action`1<Animal>", "System.Action`1<Dog>", true),
        ("System.Action`1<Dog>", "System.Action`1<Animal>", false),
        ("Dog[]", "Animal[]", true),
        ("Dog[]", "System.Collections.Generic.IList`1<Animal>", true),
        ("Color[]", "System.UInt32[]", true),
        ("Color[]", "System.Object[]", false),
        ("Small[]", "System.Boolean[]", false),
        ("Color", "System.Nullable`1<Color>", true),
        ("Color", "System.Int32", false),
    ];
    // The second round reads the cache.
    for (from, to, expected) in cases.into_iter().chain(cases) {
        assert_eq!(class(types, from).can_cast_to(class(types, to)), Ok(expected), "{from} to {to}");
    }
}

#[test]
fn names_are_spelt_as_dotnet_spells_them() {
    let types = open(&TYPES);
    let holder = class(types, "Holder`1<Color[]>");
    assert_eq!((holder.name().as_str(), holder.namespace()), ("Holder`1", None));
    assert_eq!(holder.to_string(), "Holder`1[Color[]]");
    assert_eq!(
        holder.full_name().unwrap(),
        "Holder`1[[Color[], Types, Version=0.0.0.0, Culture=neutral, PublicKeyToken=null]]"
    );
    assert_eq!(holder.generic_definition().unwrap().unwrap().to_string(), "Holder`1[T]");

    let module = types.metadata();
    let visit = module.rows::<metadata::MethodDefId>().flatten().find(|method| method.name == "Visit").unwrap();
    let visit = types.method(visit.id.token()).unwrap();
    assert_eq!(visit.trace_name(), "Holder`1.Inner.Visit(List`1 items, Int32[]& counts)");
    assert_eq!(
        visit.to_string(),
        "Holder`1+Inner[System.__Canon]:Visit(System.Collections.Generic.List`1[System.__Canon],byref):this"
    );
}

#[test]
fn racing_threads_get_the_same_records() {
    const THREADS: usize = 4;
    for _ in 0..10 {
        let (types, start) = (open(&TYPES), Barrier::new(THREADS));
        let load = || {
            start.wait();
            let nested = |inner: &thrujit_loader::Class| class(types, "Holder`1").instantiate(&[*inner]).ok();
            let holders = std::iter::successors(Some(class(types, "Curious")), nested).skip(1).take(20);
            let facts = holders.map(|holder| {
                let keep = holder.method("Keep").unwrap().function_pointer();
                (holder, holder.type_object().unwrap(), holder.statics().unwrap(), holder.shape().base_bytes, keep)
            });
            facts.collect::<Vec<_>>()
        };
        let results =
            std::thread::scope(|scope| [(); THREADS].map(|()| scope.spawn(load)).map(|it| it.join().unwrap()));
        assert!(results[0].len() == 20 && results.iter().all(|result| *result == results[0]));
    }
}
