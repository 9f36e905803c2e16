//! The page of `gamecat --help`: the commands in groups, and a position of each game.

use gamecat::Ruleset;

/// The games that are made from their names, with a position of each.
const NAMED: [(&str, &str); 7] = [
    ("kayles", "7+11"),
    ("octal:0.137", "7+11"),
    ("hexadecimal:0.3F", "7+11"),
    ("subtraction:1,3/2,3", "7+11"),
    ("all-but:1,2", "7+11"),
    ("impartial-NAME", "as in NAME, with each player allowed the moves of both"),
    ("FILE.toml", "a grid, played by your own rule file"),
];

/// Lists the commands under these headings. Each command is given by an example that starts with it.
pub(super) fn grouped(program: clap::Command, groups: &[(&str, &[&str])]) -> clap::Command {
    let (bold, mut listing) = (program.get_styles().get_header(), String::new());
    for (heading, examples) in groups {
        listing += &format!("{bold}{heading}:{bold:#}\n");
        let names = examples.iter().filter_map(|example| example.split(' ').next());
        for command in names.filter_map(|name| program.find_subcommand(name)) {
            let (name, about) = (command.get_name(), command.get_about().unwrap_or_default());
            listing += &format!("  {name:12} {about}\n");
        }
        listing += "\n";
    }
    let mut games = format!("{bold}Games, each with a position:{bold:#}\n");
    let built_in = Ruleset::built_in().iter().map(|rules| (rules.name(), rules.example()));
    games.extend(built_in.chain(NAMED).map(|(name, example)| format!("  {name:22} {example}\n")));
    games += "Name the game with --ruleset NAME, or write NAME=POSITION.\n\n";
    let options = format!("{bold}Options:{bold:#}\n{{options}}{{after-help}}");
    let template =
        format!("{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{listing}{options}");
    program.help_template(template).after_help(games + "Example:\n  gamecat build catalogue.db")
}
