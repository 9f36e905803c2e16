//! Writes any bytes over part of a pack. Opening, probing and verifying it then fail or are right.

#![no_main]

use std::sync::LazyLock;

use gamecat::jobs::{self, Enumeration};
use gamecat::{Engine, Ruleset, Values};

static PACK: LazyLock<(tempfile::TempDir, Vec<u8>)> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let (engine, path) = (Engine::new(&Values::new()), folder.path().join("c.pack"));
    let job = |reach| Enumeration::new(&Ruleset::default(), reach);
    jobs::enumerate_packed(&engine, &path, &job(6)).unwrap();
    jobs::enumerate_packed(&engine, &path, &job(7).shard("1/4".parse().unwrap())).unwrap();
    let bytes = std::fs::read(path).unwrap();
    (folder, bytes)
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (path, mut bytes) = (PACK.0.path().join("damaged.pack"), PACK.1.clone());
    for &[high, low, byte] in input.as_chunks().0 {
        bytes[usize::from(u16::from_be_bytes([high, low])) % PACK.1.len()] = byte;
    }
    std::fs::write(&path, &bytes).unwrap();
    let Ok(engine) = Engine::new(&gamecat_fuzz::values()).read(&path) else { return };
    let plain = Engine::new(engine.values());
    for text in ["2x3", "1x7", "2x2", "..#|...|#..", "3x3"] {
        let board = Ruleset::default().parse(text).unwrap();
        if let (Ok(found), Ok(computed)) = (engine.value(&board), plain.value(&board)) {
            assert_eq!(found.0, computed.0);
        }
    }
    let catalogue = &engine.catalogues()[0];
    jobs::regions(&engine, catalogue, "domineering", 7, &mut |_| Ok(())).ok();
    if let Ok(faults) = jobs::verify(&engine, catalogue, false) {
        assert_eq!(faults.is_empty(), bytes == PACK.1);
    }
});
