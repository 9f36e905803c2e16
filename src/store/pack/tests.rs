use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use super::blocks::HEADER;
use super::blocks::{Blocks, BodyHasher};
use super::fuse::{Keyless, scramble};
use super::index::Index;
use super::{Pack, PackWriter};
use crate::error::Result;
use crate::store::{RulesetId, ValuedRegion};
use crate::util::random::Random;
use crate::value::Values;

fn game() -> RulesetId {
    RulesetId::new("game", None)
}

/// Opens a pack that has these bytes.
fn open(bytes: &[u8], values: &Values) -> Result<Arc<Pack>> {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(bytes).unwrap();
    Pack::open(Path::new("p"), file, &values.arena().budget)
}

#[test]
fn a_table_without_keys_gives_back_every_code() {
    let mut random = Random::new(1, "fuse", 0);
    for count in (1..200).chain([1000, 4097, 30_000, 2_100_000]) {
        let (table, width) =
            (|width| Keyless::plan(HEADER as u64, count, width), 1 + count as u32 % 31);
        // Serials that differ in few bits, in either half.
        let serial = |at: u64| u128::from(at + 1) << (at % 3 * 40);
        let mut regions = Vec::from_iter(
            (0..count).map(|at| (scramble(serial(at)), random.below(1 << width) as u32, at)),
        );
        regions.sort_unstable();
        let (table, mut file) = (table(width), Vec::new());
        for part in regions.chunk_by(|a, b| table.part_of(a.0) == table.part_of(b.0)) {
            file.extend(table.solve(&Vec::from_iter(part.iter().map(|it| (it.0, it.1)))).unwrap());
        }
        assert_eq!(table.length(), Some(file.len() as u64));
        let (mut hasher, mut stored) = (BodyHasher::default(), tempfile::tempfile().unwrap());
        hasher.update(&file);
        stored.write_all(&[&[0; HEADER], &file[..]].concat()).unwrap();
        let body = (hasher.end(), hasher.finish().0);
        let blocks =
            Blocks::new((Path::new("p"), stored), body, false, &Values::new().arena().budget)
                .unwrap();
        assert!(
            regions.iter().all(|&(_, code, at)| table.code(&blocks, serial(at)).unwrap() == code)
        );
    }
}

/// Size 1 is complete, and has a serial for all but every tenth region. Size 2 is not.
fn sample(values: &Values) -> (Vec<ValuedRegion>, Vec<u8>) {
    let folder = tempfile::tempdir().unwrap();
    let region = |at: u32| ValuedRegion {
        shape: format!("region {at}"),
        serial: (!at.is_multiple_of(10)).then_some(at.into()),
        orbit: (1, false),
        value: values.arena().parse(&format!("{{{}|{{*{}|-1}}}}", at % 7, at % 5)).unwrap(),
    };
    let (regions, mut staging) = (
        Vec::from_iter((0..200).map(region)),
        PackWriter::new(&folder.path().join("p"), None, values).unwrap(),
    );
    staging.claim(&game(), vec![(String::new(), 1, 1, 1)]).unwrap();
    for (size, regions) in [(1, &regions[..100]), (2, &regions[100..150])] {
        let section = staging.start(&game(), size).unwrap();
        section.add(regions).and_then(|()| staging.add(&game(), section)).unwrap();
    }
    let mut bytes = Vec::new();
    staging
        .seal(&[], |_, file| {
            bytes = std::fs::read(file).unwrap();
            Ok(())
        })
        .unwrap();
    (regions, bytes)
}

#[test]
fn it_answers_for_what_it_holds_and_for_nothing_else() {
    let values = Values::new();
    let (regions, bytes) = sample(&values);
    let pack = open(&bytes, &values).unwrap();
    let tables = pack.tables(&game(), &values).unwrap();
    for (at, region) in regions.iter().enumerate() {
        let found = tables.find(1 + usize::from(at >= 100), region.serial, &region.shape).unwrap();
        assert_eq!(found, (at < 150).then_some(region.value));
        assert_eq!(tables.find(3, region.serial, &region.shape).unwrap(), None);
    }
    assert!(pack.tables(&RulesetId::new("game", Some("other")), &values).is_err());
}

#[test]
fn damage_gives_the_right_value_or_an_error_and_forgery_no_panic() {
    let (values, mut random) = (Values::new(), Random::new(2, "damage", 0));
    let ((regions, whole), mut opened) = (sample(&values), 0);
    let start = u64::from_le_bytes(whole.as_chunks().0[2]) as usize;
    assert!((0..whole.len()).all(|length| open(&whole[..length], &values).is_err()));
    for round in 0..6000 {
        let (mut bytes, is_forged) = (whole.to_vec(), round % 2 == 1);
        if is_forged {
            // Other numbers in the index, under a hash that matches.
            let digits =
                Vec::from_iter((start..bytes.len()).filter(|&at| bytes[at].is_ascii_digit()));
            let (at, length) = (*random.pick(&digits), *random.pick(&[1, 1, 2, 9, 18]));
            bytes.splice(
                at..=at,
                Vec::from_iter((0..length).map(|_| b'0' + random.below(10) as u8)),
            );
            let header = Index::header(
                start as u64,
                blake3::Hash::from_slice(&bytes[32..64]).unwrap(),
                &bytes[start..],
            );
            bytes[..HEADER].copy_from_slice(&header);
        } else {
            // The first eight say what kind of file it is, and are looked at before this reader is.
            bytes[8 + random.below(whole.len() - 8)] ^= 1 << random.below(8);
        }
        let Ok(damaged) = open(&bytes, &values) else { continue };
        assert!(is_forged || damaged.check_bytes(&values.arena().budget).is_err());
        let tables = damaged.tables(&game(), &values).unwrap();
        for (at, region) in regions.iter().enumerate().take(150).step_by(3) {
            let found = tables.find(1 + usize::from(at >= 100), region.serial, &region.shape);
            assert!(is_forged || found.is_err() || found.unwrap() == Some(region.value));
        }
        _ = (
            tables.each_keyed(2, &mut |_| Ok(())),
            damaged.digest_fault(&values),
            damaged.reach("game"),
        );
        opened += 1;
    }
    assert!(opened > 2000, "{opened}");
}
