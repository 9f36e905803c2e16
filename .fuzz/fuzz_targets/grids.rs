#![no_main]

use gamecat_fuzz::check_position;

libfuzzer_sys::fuzz_target!(|text: &str| {
    for ruleset in ["domineering", "konane", "amazons", "clobber", "nogo", "cutcake"] {
        check_position(ruleset, text);
    }
});
