//! A client of the whole API of the first release, with a `Ruleset` of its own. It never changes.

use std::cmp::Ordering;
use std::fmt::{self, Debug, Display};
use std::hash::Hash;
use std::str::FromStr;
use std::time::Duration;

use gamecat::*;

/// Left takes one counter, and Right two. A heap below zero has the players exchanged.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Heap(i32);

impl Ruleset for Heap {
    const NAME: &'static str = "one-or-two";

    fn moves(&self, player: Player, visit: &mut impl FnMut(Self) -> Result<()>) -> Result<()> {
        let taken = if (player == Player::Left) == (self.0 > 0) { 1 } else { 2 };
        if self.0.abs() >= taken { visit(Self(self.0 - taken * self.0.signum())) } else { Ok(()) }
    }

    fn size(&self) -> usize {
        self.0.unsigned_abs() as usize
    }

    fn components(&self, visit: &mut impl FnMut(Self)) {
        (self.0 != 0).then(|| visit(self.clone()));
    }

    fn oriented(&self) -> Self {
        self.clone()
    }

    fn negative(&self) -> Option<Self> {
        Some(Self(-self.0))
    }

    fn images(&self) -> Option<u32> {
        Some(1)
    }

    fn normalize(&self) -> (Self, bool) {
        (Self(self.0.abs()), self.0 < 0)
    }

    fn regions(size: usize) -> Result<Vec<Self>> {
        Ok(vec![Self(size as i32)])
    }
}

impl FromStr for Heap {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        text.parse().map(Self).map_err(|_| Error::new(ErrorKind::Input, "no heap"))
    }
}

impl Display for Heap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0)
    }
}

#[test]
fn values_do_what_they_did() -> Result<()> {
    let limits = Limits::new().max_memory(1 << 32).timeout(Duration::from_secs(600));
    let values = Values::with_limits(limits.interrupt(|| false));
    values.restart_clock();
    let (one, star) = (values.number(Rational::from(1))?, values.nimber(1)?);
    let g: Value = values.game(&[values.add(one, one)?], &[values.zero()])?;
    assert_eq!(values.options(g)?, (vec![values.parse("2")?], vec![values.zero()]));
    assert_eq!(
        (values.compare(g, -g)?, values.compare(one, star)?),
        (Some(Ordering::Greater), Some(Ordering::Greater))
    );
    assert_eq!(
        (values.outcome(g), values.class(g), values.birthday(g)?),
        (Outcome::Next, Class::Switch, 3)
    );
    let numbers =
        [values.left_stop(g), values.right_stop(g), values.mean(g)?, values.temperature(g)?];
    assert_eq!(numbers, [2, 0, 1, 1].map(Rational::from));
    let Thermograph { left, right, .. } = values.thermograph(g)?;
    assert_eq!((left.len(), right.len()), (2, 2));
    let made = [
        values.cool(g, 1.into())?,
        values.chill(g)?,
        values.freeze(g)?,
        values.heat(star, one)?,
        values.overheat(one, star, one)?,
        values.warm(one)?,
        values.atomic_weight(values.parse("^")?)?,
    ];
    assert_eq!(made.map(|g| values.text(g).unwrap()), ["1*", "1*", "1*", "+-1", "*", "1*", "1"]);
    assert!(Picture::thermographs(&values, &[g])?.svg().contains("<svg"));
    assert!(Picture::tree(&values, g, Some(1))?.tikz().contains("tikzpicture"));
    assert_eq!(Values::default().parse("{").unwrap_err().kind(), ErrorKind::Input);
    Ok(())
}

fn everything<P: Ruleset + Debug + Hash>(text: &str, reach: u32, expected: &str) -> Result<String> {
    fn crosses_threads(_: &(impl Send + Sync)) {}
    let (folder, values, position) =
        (tempfile::tempdir().unwrap(), Values::new(), text.parse::<P>()?);
    let (path, evaluator) = (folder.path().join("c.db"), Evaluator::<P>::new(&values));
    let g = evaluator.value(&position)?;
    assert_eq!(values.text(g)?, expected);
    let mut builder = Builder::open(&path, &values)?;
    builder.days(1).and_then(|()| builder.enumerate::<P>(reach))?;
    let sweep = Sweep::<P>::new("s", "slipping".parse::<Strategy>()?).board(position.clone(), 8);
    builder.sweep(&sweep.clone().seed(3).reach(reach).grow(true))?;
    std::thread::spawn(move || builder.recipe("days = 2")).join().unwrap()?;
    let catalogue = Catalogue::open(&path)?;
    let loaded: Loaded<P> = catalogue.load(&values)?;
    assert_eq!(catalogue.complete_reach::<P>()?, reach as usize);
    for region in P::regions(reach as usize)? {
        let g = Some(evaluator.value(&region)?);
        assert_eq!([catalogue.probe(&values, &region)?, loaded.probe(&region)?], [g; 2]);
    }
    let report = Report::new("frequency")?.sweep("s").ruleset(P::NAME).symmetry(Symmetry::Full);
    let table: Table = catalogue.report(&report.top(1).entries(5).targets(&[0.5]))?;
    assert_eq!((table.rows.len(), table.get(0, &table.columns[0])), (1, Some(&Cell::Integer(1))));
    assert!(table.get(0, "shape").and_then(Cell::as_str).is_some());
    let oracle = Oracle::<P>::new(&values).read(&path)?.grow(folder.path().join("mine.db"))?;
    assert_eq!(oracle.probe(&position)?, None);
    assert_eq!(
        [oracle.value(&position)?, oracle.value(&position)?],
        [(g, Source::Computed), (g, Source::Catalogue)]
    );
    let Statistics { hits, misses, computed, .. } = oracle.statistics();
    assert_eq!([hits, misses, computed], [1, 2, 1]);
    assert_eq!(Picture::position(&values, &position).is_ok(), P::NAME != Heap::NAME);
    crosses_threads(&(&oracle, &evaluator, &catalogue, &loaded, &values, sweep));
    oracle.flush().and(catalogue.digest().map(|digest| digest[..8].into()))
}

#[test]
fn every_ruleset_does_what_it_did_and_keeps_its_digest() -> Result<()> {
    let digests = [
        everything::<Heap>("5", 3, "{1|0}")?,
        everything::<Domineering>("3x4", 5, "-3/2")?,
        everything::<Col>("path:5", 3, "0")?,
        everything::<Snort>("star:3", 3, "+-3")?,
        everything::<NodeKayles>("path:5", 3, "*3")?,
        everything::<Konane>(".xo.xo.", 4, "+-1")?,
        everything::<Amazons>("x...o", 3, "+-2")?,
        everything::<Clobber>("xoxoxo", 4, "0")?,
        everything::<Cutcake>("2x8", 6, "3")?,
    ];
    assert_eq!(
        digests.join(" "),
        "d055e932 dfea4862 434daf80 c3182321 d3e6ba07 3e3c05b2 f0fc4fa4 5fc85ece 72cc3cbe"
    );
    assert_eq!(Player::Left.opponent(), Player::Right);
    Ok(())
}
