//! Puts any bytes in the stored form of a region's value. A probe then fails or is right.

#![no_main]

use std::sync::LazyLock;

use gamecat::jobs::{Builder, Enumeration};
use gamecat::{Engine, Ruleset, Values};

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let mut builder =
        Builder::open(&Engine::new(&Values::new()), folder.path().join("c.db")).unwrap();
    builder.enumerate(&Enumeration::new(&Ruleset::default(), 6)).unwrap();
    folder
});

libfuzzer_sys::fuzz_target!(|form: &[u8]| {
    let path = FOLDER.path().join("c.db");
    let file = rusqlite::Connection::open(&path).unwrap();
    file.pragma_update(None, "synchronous", "OFF").unwrap();
    assert_eq!(file.execute("UPDATE value SET form = ? WHERE text = '{2|-1/2}'", [form]), Ok(1));

    let (values, region) = (gamecat_fuzz::values(), Ruleset::default().parse("2x3").unwrap());
    if let Ok(found) = Engine::new(&values).read(&path).unwrap().probe(&region) {
        values.restart_clock();
        assert_eq!(found, Some(values.parse("{2|-1/2}").unwrap()));
    }
});
