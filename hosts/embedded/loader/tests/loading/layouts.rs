use crate::{TYPES, class, open};

#[test]
fn structs_have_the_sizes_and_offsets_of_dotnet() {
    let types = open(&TYPES);
    let cases: [(&str, u32, &[u32]); 10] = [
        ("Sequential", 24, &[0, 8, 16]),
        ("Packed", 12, &[0, 2, 10]),
        ("Sized", 21, &[0]),
        ("Union", 16, &[0, 4, 8]),
        ("Mixed", 16, &[8, 0, 9]),
        ("Three", 48, &[0]),
        ("Window", 16, &[0, 8]),
        ("Empty", 1, &[]),
        ("System.Nullable`1<Mixed>", 24, &[0, 8]),
        ("Small", 1, &[0]),
    ];
    for (name, size, offsets) in cases {
        let class = class(types, name);
        let found: Vec<_> = class.instance_fields().unwrap().iter().map(|field| field.0).collect();
        assert_eq!((class.shape().base_bytes - 8, &found[..]), (size, offsets), "{name}");
    }
}

#[test]
fn shapes_list_the_references() {
    let types = open(&TYPES);
    let cases: [(&str, u32, u32, &[u32]); 6] = [
        ("Child", 40, 0, &[8, 24]),
        ("Three", 56, 0, &[8, 24, 40]),
        ("Three[]", 16, 48, &[0, 16, 32]),
        ("Child[]", 16, 8, &[0]),
        ("Window", 24, 0, &[]),
        ("System.String", 14, 2, &[]),
    ];
    for (name, base_bytes, element_bytes, references) in cases {
        let shape = class(types, name).shape();
        // SAFETY: a shape's list is never freed.
        let found = unsafe { std::slice::from_raw_parts(shape.references, shape.reference_count) };
        assert_eq!((shape.base_bytes, shape.element_bytes, found), (base_bytes, element_bytes, references), "{name}");
    }
    assert_eq!(class(types, "Child").array(3).unwrap().shape().base_bytes, 40);
}

#[test]
fn each_instantiation_has_its_own_statics() {
    let types = open(&TYPES);
    let blocks = ["System.String", "System.Object", "Mixed"]
        .map(|argument| class(types, &format!("Holder`1<{argument}>")).thread_statics().unwrap());
    let described = blocks.map(|block| (block.index, block.bytes, &*block.references));
    assert_eq!(described, [(0, 16, &[8][..]), (1, 16, &[8]), (2, 24, &[8])]);
    let knot = class(types, "Knot");
    assert_eq!(knot.statics(), knot.statics());
}

#[test]
fn enums_list_their_members() {
    let types = open(&TYPES);
    let (color, small) = (class(types, "Color"), class(types, "Small"));
    assert_eq!(color.enum_members().unwrap(), [("Red", 1), ("Blue", -4)]);
    assert_eq!(small.enum_members().unwrap(), [("Most", 255)]);
    assert!(color.is_flags() && !small.is_flags());
    assert_eq!(small.related().unwrap(), Some(class(types, "System.Byte")));
}
