use thrujit_loader::{Assembly, ErrorKind, Result};

use crate::{BROKEN, TYPES, class, compile, open};

fn reached(assembly: Assembly, object: &str, owner: &str, method: &str) -> Result<String> {
    let target = class(assembly, object).resolve_virtual(class(assembly, owner).method(method)?)?;
    compile(target)?;
    Ok(target.to_string())
}

#[test]
fn overrides_follow_new_slots_and_covariant_results() {
    let types = open(&TYPES);
    assert_eq!(reached(types, "Puppy", "Animal", "Speak").unwrap(), "Animal:Speak():this");
    assert_eq!(reached(types, "Puppy", "Dog", "Speak").unwrap(), "Puppy:Speak():this");
    assert_eq!(reached(types, "Puppy", "Animal", "Clone").unwrap(), "Puppy:Clone():Puppy:this");
    assert_eq!(reached(types, "Dog", "Animal", "Clone").unwrap(), "Dog:Clone():Dog:this");
}

#[test]
fn a_method_of_a_value_type_is_reached_through_a_stub() {
    assert_eq!(
        reached(open(&TYPES), "System.Int32", "System.Object", "GetHashCode").unwrap(),
        "System.Int32:<unboxing stub> for System.Int32:GetHashCode():int:this"
    );
}

#[test]
fn the_most_specific_default_method_wins() {
    let broken = open(&BROKEN);
    assert_eq!(reached(broken, "Leftist", "ITop", "M").unwrap(), "ILeft:Left():this");
    let torn = reached(broken, "Torn", "ITop", "M").unwrap_err();
    assert_eq!(torn.kind, ErrorKind::AmbiguousImplementation);
    assert_eq!(torn.message, "'Torn' inherits bodies for 'ITop.M' from both 'ILeft' and 'IRight'.");
    assert_eq!(reached(broken, "Idle", "ITop", "M").unwrap_err().kind, ErrorKind::NoImplementation);
}
