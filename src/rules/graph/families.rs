//! Graphs by name, such as `wheel:5`.

use super::graph6::check_vertices;
use crate::error::{Result, error, fail};
use crate::rules::geometry::Layout;
use crate::util::words::{advice, quote};

pub(super) const FAMILIES: [&str; 19] = [
    "path",
    "cycle",
    "star",
    "complete",
    "bowtie",
    "grid",
    "edges",
    "g6",
    "wheel",
    "bipartite",
    "hypercube",
    "petersen",
    "spider",
    "caterpillar",
    "queens",
    "kings",
    "cylinder",
    "torus",
    "triangular",
];

pub(super) fn number(text: &str) -> Result<usize> {
    text.trim().parse().map_err(|_| error!(Input, "{} is not a whole number", quote(text)))
}

/// A count of vertices, and the edges.
type EdgeList = (usize, Vec<(usize, usize)>);

/// The graph in which two vertices, the smaller first, are joined if `joined` says so.
fn by_rule(vertices: usize, joined: &dyn Fn(usize, usize) -> bool) -> Result<EdgeList> {
    let pairs = (0..check_vertices(vertices)?).flat_map(|b| (0..b).map(move |a| (a, b)));
    Ok((vertices, pairs.filter(|&(a, b)| joined(a, b)).collect()))
}

/// The tree in which each vertex after 0 has the next of these parents.
fn by_parents(parents: impl Iterator<Item = usize>) -> Result<EdgeList> {
    let edges = Vec::from_iter(parents.zip(1..));
    Ok((edges.len() + 1, edges))
}

pub(super) fn member(name: &str, argument: &str) -> Result<EdgeList> {
    let size = || check_vertices(number(argument)?);
    let list = || {
        let sizes = argument
            .split(',')
            .map(|size| check_vertices(number(size)?))
            .collect::<Result<Vec<_>>>()?;
        check_vertices(sizes.len()).map(|_| sizes)
    };
    let pair = || match list()?[..] {
        [first, second] => Ok((first, second)),
        _ => fail!(Input, "{name} takes two numbers, as in {name}:5,2"),
    };
    let on_ring =
        |a: usize, b: usize, count: usize, step: usize| b - a == step || b - a == count - step;
    match name {
        "path" => by_rule(size()?, &|a, b| b == a + 1),
        "cycle" | "wheel" if size()? < 3 => fail!(Input, "a cycle has at least 3 vertices"),
        "cycle" => size().and_then(|n| by_rule(n, &|a, b| on_ring(a, b, n, 1))),
        "wheel" => size().and_then(|n| by_rule(n + 1, &|a, b| a == 0 || on_ring(a, b, n, 1))),
        "star" => by_rule(size()? + 1, &|a, _| a == 0),
        "complete" => by_rule(size()?, &|_, _| true),
        "bowtie" if argument.is_empty() => by_rule(5, &|a, b| b <= 2 || a >= 2),
        "bowtie" => fail!(Input, "the bowtie takes no size"),
        "bipartite" => pair().and_then(|(m, n)| by_rule(m + n, &|a, b| a < m && b >= m)),
        "hypercube" => by_rule(1 << size()?.min(30), &|a, b| (a ^ b).is_power_of_two()),
        "petersen" => match pair()? {
            (n, k) if n < 3 || k % n == 0 => {
                fail!(Input, "petersen:n,k needs n from 3 up, and k no multiple of it")
            }
            (n, k) => by_rule(2 * n, &|a, b| match (a < n, b < n) {
                (true, false) => b == a + n,
                (outer, _) => on_ring(a, b, n, if outer { 1 } else { k % n }),
            }),
        },
        "spider" => {
            let starts = list()?.into_iter().flat_map(|leg| (0..leg).map(|at| at == 0));
            by_parents(starts.enumerate().map(|(before, starts)| if starts { 0 } else { before }))
        }
        "caterpillar" => {
            let leaves = list()?;
            let spine = 0..leaves.len() - 1;
            by_parents(
                spine.chain(
                    leaves
                        .into_iter()
                        .enumerate()
                        .flat_map(|(at, count)| std::iter::repeat_n(at, count)),
                ),
            )
        }
        "queens" | "kings" => {
            let (rows, columns) = Layout::parse_size(argument)?;
            by_rule(rows * columns, &|a, b| {
                let (down, across) =
                    (b / columns - a / columns, (b % columns).abs_diff(a % columns));
                if name == "kings" {
                    down.max(across) == 1
                } else {
                    down == across || down * across == 0
                }
            })
        }
        _ => fail!(Input, "there is no graph {}; {}", quote(name), advice(name, &FAMILIES)),
    }
}
