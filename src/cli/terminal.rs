//! `play`: a game against a built-in player, by typed lines.

use std::io::BufRead;

use clap::Args;

use super::context::Context;
use super::options::{self, Settings};
use crate::base::error::{Result, error, fail};
use crate::base::random::Random;
use crate::base::words::quote;
use crate::eval::Evaluator;
use crate::play::{Agent, Strategy};
use crate::rules::{
    Layout, Player, Ruleset, column_name, components_of, options_within, with_ruleset,
};

/// Larger regions are shown without a value, which could take seconds.
const SHOWN_SIZE: usize = 22;

const HELP: &str = "Type a move as its squares (a1 a2; in Domineering the first is enough) or its vertex.\n\
    moves lists them, #N plays the Nth, hint suggests one, undo takes one back, quit ends.\n";

#[derive(Args)]
pub(super) struct Play {
    /// The starting position
    board: String,
    /// The opponent: random, reader, slipping, perfect or hottest
    #[arg(long, value_name = "PLAYER", default_value = "reader", alias = "player")]
    against: Strategy,
    /// Your side: left (vertical in Domineering) or right
    #[arg(long = "as", value_name = "SIDE", default_value = "left", value_parser = options::player)]
    side: Player,
    /// Who moves first [default: you]
    #[arg(long, value_name = "SIDE", value_parser = options::player)]
    first: Option<Player>,
    #[command(flatten)]
    settings: Settings,
}

fn board(position: &impl Ruleset) -> String {
    let Some(Layout { sites, columns: Some(columns), .. }) = position.layout() else {
        return format!("  {position}\n");
    };
    let letters: String =
        (0..columns).map(|column| format!("{:>3}", column_name(column))).collect();
    let row = |(at, sites): (usize, &[u8])| {
        format!(
            "{:>3}{}\n",
            at + 1,
            sites.iter().map(|&site| format!("{:>3}", char::from(site))).collect::<String>()
        )
    };
    format!("   {letters}\n{}", sites.chunks(columns).enumerate().map(row).collect::<String>())
}

fn regions<P: Ruleset>(evaluator: &Evaluator<P>, position: &P) -> Result<String> {
    let line = |region: &P| {
        let worth = if region.size() > SHOWN_SIZE {
            "too large to value".into()
        } else {
            let (arena, g) = (evaluator.arena(), evaluator.component(region)?);
            let value = arena.text_within(g, 60)?.unwrap_or_else(|| "too long to show".into());
            format!("value {value}, temperature {}", arena.temperature(g)?)
        };
        Ok(format!("  region {region}: {worth}\n"))
    };
    components_of(position).iter().map(line).collect()
}

fn move_name<P: Ruleset>(before: &P, after: &P) -> String {
    before.layout().map_or_else(|| after.to_string(), |layout| layout.move_name(after))
}

/// The option that a typed line means, or why there is none.
fn understand<'a, P: Ruleset>(
    line: &str,
    position: &P,
    options: &'a [P],
    side: Player,
) -> Result<&'a P> {
    if let Some(number) = line.strip_prefix('#') {
        let option = number
            .trim()
            .parse::<usize>()
            .ok()
            .and_then(|number| options.get(number.checked_sub(1)?));
        return option.ok_or_else(|| error!(Input, "your moves are #1 to #{}", options.len()));
    }
    let Some(layout) = position.layout() else { fail!(Input, "type moves, and then #N") };
    let names = line.split([' ', ',', '-']).filter(|name| !name.is_empty());
    let sites = names.map(|name| layout.site(name)).collect::<Result<Vec<usize>>>()?;
    let uses_all = |after: &&P| sites.iter().all(|site| layout.changed(*after).contains(site));
    let mut fitting: Vec<&P> = options.iter().filter(uses_all).collect();
    if fitting.len() > 1
        && fitting.iter().any(|after| layout.changed(*after).first() == sites.first())
        && sites.len() == 1
    {
        fitting.retain(|after| layout.changed(*after).first() == sites.first());
    }
    match (&fitting[..], sites.iter().find(|&&site| layout.sites[site] == b'#')) {
        (&[only], _) => Ok(only),
        ([], Some(&site)) => fail!(Input, "{} is already taken", layout.name(site)),
        ([], None) => fail!(
            Input,
            "none of {}'s moves uses {}; type moves to see them",
            side.name(),
            quote(line)
        ),
        _ => fail!(
            Input,
            "{} fits {} moves; name more squares, or type moves and then #N",
            quote(line),
            fitting.len()
        ),
    }
}

impl Play {
    pub(super) fn run(self, context: &mut Context) -> Result<()> {
        with_ruleset!(context.ruleset(), P => self.play::<P>(context.position(&self.board)?, context))
    }

    fn play<P: Ruleset>(&self, mut position: P, context: &mut Context) -> Result<()> {
        let (evaluator, you) = (Evaluator::new(&context.values), self.side);
        let opponent = Agent::new(&evaluator, self.settings.style(self.against), position.size())?;
        let mut random = Random::new(self.settings.seed, "terminal", 0);
        let (mut history, mut mover) = (Vec::new(), self.first.unwrap_or(you));
        let (out, mut lines) = (&mut context.out, std::io::stdin().lock().split(b'\n'));
        let direction = match (P::NAME, you) {
            ("domineering", Player::Left) => ", and place dominoes vertically",
            ("domineering", Player::Right) => ", and place dominoes horizontally",
            _ => "",
        };
        out.text(&format!("You are {}{direction}.\n{HELP}", you.name()))?;
        'turns: loop {
            context.values.restart_clock();
            if mover != you {
                let Some(after) = opponent.choose(&position, mover, &mut random, &mut |_| {})?
                else {
                    return out.text(&format!(
                        "\n{}{} cannot move. You win.\n",
                        board(&position),
                        self.against.name()
                    ));
                };
                out.text(&format!(
                    "{} plays {}.\n",
                    self.against.name(),
                    move_name(&position, &after)
                ))?;
                (position, mover) = (after, you);
            }
            out.text(&format!("\n{}{}", board(&position), regions(&evaluator, &position)?))?;
            let options = options_within(&evaluator.arena().budget, &position, you)?;
            if options.is_empty() {
                return out.text("You cannot move. You lose.\n");
            }
            loop {
                out.text(&format!("{}> ", you.name())).and_then(|()| out.flush())?;
                let Some(Ok(line)) = lines.next() else { return out.text("\n") };
                context.values.restart_clock();
                let reply = match &*String::from_utf8_lossy(&line).trim().to_lowercase() {
                    "quit" | "q" | "exit" => return Ok(()),
                    "" | "help" | "?" => HELP.trim_end().into(),
                    "hint" => self.hint(&evaluator, &position)?,
                    "moves" => {
                        let listed = options.iter().zip(1..).map(|(after, n)| {
                            format!("#{n} {}: {after}", move_name(&position, after))
                        });
                        listed.collect::<Vec<_>>().join("\n")
                    }
                    "undo" => match history.pop() {
                        Some(earlier) => {
                            position = earlier;
                            continue 'turns;
                        }
                        None => "There is no move of yours to take back.".into(),
                    },
                    line => match understand(line, &position, &options, you) {
                        Ok(after) => {
                            history.push(std::mem::replace(&mut position, after.clone()));
                            mover = you.opponent();
                            continue 'turns;
                        }
                        Err(cause) => format!("That is not a legal move: {cause}."),
                    },
                };
                out.text(&(reply + "\n"))?;
            }
        }
    }

    /// Perfect advice where a search is quick, and otherwise the reader's.
    fn hint<P: Ruleset>(&self, evaluator: &Evaluator<P>, position: &P) -> Result<String> {
        let countable = position.reserve(self.side).is_some();
        let exact = position.size() <= if countable { 50 } else { SHOWN_SIZE };
        let strategy = if exact { Strategy::Perfect } else { Strategy::Reader };
        let adviser = Agent::new(evaluator, self.settings.style(strategy), position.size())?;
        let after = adviser.choose(
            position,
            self.side,
            &mut Random::new(self.settings.seed, "hint", 0),
            &mut |_| {},
        )?;
        let name = after.map_or(String::new(), |after| move_name(position, &after));
        Ok(match adviser.foresees_win(position, self.side)? {
            Some(true) => format!("{name} wins."),
            Some(false) => format!("Every move loses to perfect play. Try {name}."),
            None => {
                format!("The position is too large to solve at once. The reader would play {name}.")
            }
        })
    }
}
