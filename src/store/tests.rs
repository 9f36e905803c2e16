//! The bytes that files depend on, and what happens when keys collide.

use super::form::Form;
use super::shape::PackedShape;
use super::*;
use crate::differential::samples::{self, read};
use crate::util::random::Random;
use crate::value::Values;
use crate::{Engine, Position};

#[test]
fn forms_have_the_documented_bytes() {
    let leaf = Form::Leaf { numerator: -3, exponent: 1, ups: 1, nimber: 2 };
    let node = Form::Options { left: vec![7, 300], right: vec![70_000] };
    let node_bytes = [1, 2, 7, 251, 44, 1, 1, 252, 112, 17, 1, 0];
    for (form, bytes) in [(leaf, &[0, 5, 1, 2, 2][..]), (node, &node_bytes)] {
        assert_eq!(form.encode(), bytes);
        assert_eq!(Form::decode(bytes), Some(form));
        assert_eq!(Form::decode(&[bytes, &[0]].concat()), None);
        assert_eq!(Form::decode(&bytes[..bytes.len() - 1]), None);
    }
    assert_eq!(Form::decode(&[1, 253, 255, 255, 255, 255, 255, 255, 255, 127]), None);
}

#[test]
fn keys_hash_the_documented_bytes() {
    let values = Values::new();
    let key = |text| values.arena().key(values.arena().parse(text).unwrap()).unwrap();
    let hash = |parts: &[&[u8]]| <[u8; 32]>::from(blake3::hash(&parts.concat()));
    assert_eq!(key("-1/2*"), hash(&[b"leaf\0", &[255; 8], &[1], &[0; 4], &[1, 0, 0, 0]]));
    let one = [1, 0, 0, 0];
    assert_eq!(key("{2|-1/2}"), hash(&[b"node\0", &one, &key("2"), &one, &key("-1/2")]));
    let leading = u64::from_be_bytes(*hash(&[b"domineering\0...|..."]).first_chunk().unwrap());
    assert_eq!(read("domineering", "2x3").key(), (6 << 52 | leading >> 12) as i64);
}

#[test]
fn graph_labellings_and_random_streams_are_those_that_files_hold() {
    let normal = |text: &str| {
        Engine::new(&Values::new()).normalize(&read("snort", text)).unwrap()[0].0.to_string()
    };
    assert_eq!(
        ["path:4", "bowtie", "cycle:5@l.r.l"].map(normal),
        ["edges:0-1,0-2,1-3", "edges:0-1,0-2,0-3,0-4,1-2,3-4", "edges:0-1,0-2,1-3,2-4@l..rr"]
    );
    let mut random = Random::new(1, "4x5", 7);
    assert_eq!([(); 6].map(|()| random.below(1000)), [383, 448, 368, 87, 951, 517]);
}

#[test]
fn packed_shapes_unpack() {
    let mut random = Random::new(1, "shapes", 0);
    for _ in 0..2000 {
        let size = (1 + random.below(9), 1 + random.below(12));
        let squares = *random.pick(&[&b".#"[..], b".#xo"]);
        let text = samples::grid(&mut random, size, squares);
        assert_eq!(PackedShape::new(&text).text(), text);
    }
    for _ in 0..20_000 {
        let size = (1 + random.below(9), 1 + random.below(9));
        let squares = *random.pick(&[&b"............#"[..], b".#", b".......x"]);
        let [a, b] = [0, random.below(2)]
            .map(|more| samples::grid(&mut random, (size.0 + more, size.1), squares));
        let sorted = |text: &str| super::shape::ByText::new(PackedShape::new(text));
        assert_eq!(sorted(&a).cmp(&sorted(&b)), a.cmp(&b), "{a} {b}");
    }
    assert_eq!(PackedShape::new("...|..#"), PackedShape::Grid([0x7e, 0x6e][..].into()));
}

#[test]
fn regions_whose_keys_collide_keep_their_own_values() {
    let (folder, values) = (tempfile::tempdir().unwrap(), Values::new());
    let (path, arena) = (folder.path().join("collided.db"), values.arena());
    let [square, line, tee] = ["2x2", "1x4", "...|#.#"]
        .map(|text| read("domineering", text).normalize(&arena.budget).unwrap().0);
    let [hot, cold] = ["+-1", "-2"].map(|text| arena.parse(text).unwrap());
    let ruleset = &RulesetId::new("domineering", None);
    let mut writer = Writer::open(&path, &values).unwrap();
    let mut store = |key, normal: &Position, g| {
        let region = RegionRow { key, ..normal.to_row(arena, Some(g)).unwrap() };
        writer.write(|batch| batch.ruleset(ruleset).and_then(|row| batch.region(row, &region)))
    };
    store(tee.key(), &line, cold).unwrap();
    store(square.key(), &line, cold).unwrap();
    assert_eq!(store(square.key(), &square, hot).unwrap(), square.key() + 1);
    assert_eq!(store(square.key(), &square, hot).unwrap(), square.key() + 1);
    assert!(store(square.key(), &square, cold).is_err());
    let catalogue = Catalogue::open(&path).unwrap();
    assert_eq!(
        catalogue.lookup(&values, ruleset, (&square.to_string(), None), 4).unwrap(),
        Some(hot)
    );
    assert_eq!(catalogue.lookup(&values, ruleset, (&tee.to_string(), None), 4).unwrap(), None);
}

#[test]
fn ranges_of_games_behave_as_sets() {
    let mut random = Random::new(2, "games", 0);
    for _ in 0..500 {
        let [(first, mine), (second, theirs)] = [(); 2].map(|()| {
            let (mut games, mut bits) = (Games::default(), 0u64);
            for _ in 0..random.below(6) {
                let start = random.below(50) as u32;
                let range = start..start + random.below(10) as u32;
                range.clone().for_each(|game| bits |= 1 << game);
                games.add("4x4", range);
            }
            (games, bits)
        });
        let rest = first.without(&second);
        assert_eq!(
            rest.ranges().flat_map(|r| r.1).map(|game| 1 << game).sum::<u64>(),
            mine & !theirs
        );
        assert_eq!(first.ranges().count() as u32, (mine & !(mine << 1)).count_ones());
    }
}
