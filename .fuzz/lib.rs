//! What the fuzz targets share.

use std::time::Duration;

use gamecat::{Engine, Limits, Player, Position, Ruleset, Value, Values};

/// An arena for one input, in which a hard question ends as an error.
pub fn values() -> Values {
    Values::with_limits(Limits::new().timeout(Duration::from_millis(200)))
}

/// Whatever prints reads back as the same value.
pub fn check_value(values: &Values, g: Value) {
    if let Ok(text) = values.text(g) {
        values.restart_clock();
        match values.parse(&text) {
            Ok(again) => assert_eq!(again, g, "{text}"),
            Err(cause) => assert_ne!(cause.kind(), gamecat::ErrorKind::Input, "{text}: {cause}"),
        }
    }
}

/// If the text is a position, it prints as itself and its components have stable normal forms.
pub fn check_position(ruleset: &str, text: &str) {
    let (rules, engine) = (Ruleset::named(ruleset).unwrap(), Engine::new(&Values::new()));
    let Ok(position) = rules.parse(text) else { return };
    if position.to_string().len() > 400 || position.size() > 100 {
        return;
    }
    let reads_back = |position: &Position| {
        assert!(
            rules.parse(&position.to_string()).is_ok_and(|again| again == *position),
            "{position:?}"
        );
    };
    reads_back(&position);
    for (normal, _) in engine.normalize(&position).unwrap() {
        reads_back(&normal);
        assert_eq!(engine.normalize(&normal).unwrap()[0].0, normal);
    }
    for player in Player::BOTH {
        position.moves(player).expect("nothing refuses a move");
    }
}
