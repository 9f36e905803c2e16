//! The values of large positions.

use std::path::Path;

use crate::timing::{on_two_threads, time};

const MAZUR: &str =
    ".#######.|.#######.|....#....|###.#.###|###...###|#....####|##...####|#..######";

/// Boards of 28, 30, 32 and 34 squares.
const IRREGULAR: &str = "#....#|......|..#...|......|#....#|###.## \
    ..#...|......|#...#.|......|...#..|#....# \
    #.....|...#..|......|.#....|......|.....# \
    ......|..#...|......|......|....#.|......";

pub fn boards(folder: &Path) {
    time(folder, "build new.db");
    time(folder, &format!("value {MAZUR}"));
    time(folder, &format!("value {IRREGULAR} --threads 1"));
    for position in ["snort=grid:3x7", "clobber=checker:3x5", "amazons=x....|.....|....o"] {
        time(folder, &format!("value {position} --threads 1"));
    }
    on_two_threads(folder, "value 5x6");
    on_two_threads(folder, "value 6x6");
    time(folder, "value 5x8");
    time(folder, "value 6x7");
    for board in ["2x41", "3x15", "4x10"] {
        time(folder, &format!("value {board} --columns temperature"));
    }
}
