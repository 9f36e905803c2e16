#![no_main]

use gamecat_fuzz::check_position;

libfuzzer_sys::fuzz_target!(|text: &str| {
    for ruleset in ["col", "snort", "node-kayles", "hackenbush", "digraph-placement"] {
        check_position(ruleset, text);
    }
});
