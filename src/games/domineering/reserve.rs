//! Winning by counting, in a game where a move takes two squares for good.
//!
//! A player marks out disjoint areas that she could play in. Answering each attack on them with a
//! move in another, she is sure of some number of moves, and those use up squares that her
//! opponent needs. If that leaves him no more moves than she has, she wins without any search.
//! The kinds of area are those of Bullock's solver Obsequi.

/// Areas of one move each that the opponent can spoil.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Vulnerable {
    pub(crate) count: i32,
    /// How many of these areas take two of the opponent's squares. The rest take one.
    pub(crate) heavy: i32,
}

/// One player's areas, and the room that her opponent has. Reserves of components add.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Reserve {
    /// Moves that the opponent cannot touch.
    pub(crate) safe: i32,
    /// Blocks of four squares in which one move makes another safe. No attack reaches two areas.
    pub(crate) protective: i32,
    /// No attack on one of these reaches another area.
    pub(crate) lone: Vulnerable,
    /// An attack can spoil two of these.
    pub(crate) adjacent: Vulnerable,
    /// Safe moves that can be shifted to take one of the opponent's squares instead.
    pub(crate) options: i32,
    /// The squares that the opponent could use.
    pub(crate) room: i32,
    /// The most moves that he could make if she made none.
    pub(crate) packing: i32,
    /// The moves that she has now.
    pub(crate) placements: i32,
}

impl std::ops::AddAssign for Reserve {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.safe += other.safe;
        self.protective += other.protective;
        for (own, other) in [(&mut self.lone, other.lone), (&mut self.adjacent, other.adjacent)] {
            own.count += other.count;
            own.heavy += other.heavy;
        }
        self.options += other.options;
        self.room += other.room;
        self.packing += other.packing;
        self.placements += other.placements;
    }
}

impl Reserve {
    /// An integer n such that she wins moving second even if the opponent has n spare moves.
    #[inline]
    pub(crate) fn margin_second(self) -> i32 {
        let Self { lone, mut adjacent, .. } = self;
        // Protective areas answer each other in pairs; an odd one is two adjacent areas.
        let odd = self.protective % 2;
        adjacent.count += 2 * odd;
        adjacent.heavy += 2 * odd;
        let leftover = i32::from(lone.count % 2 != 0 && adjacent.count % 3 != 0);
        let contested = lone.count / 2 + adjacent.count / 3 + leftover;
        let paired = self.protective - odd;
        let taken = 2 * paired + contested + lone.heavy / 2 + adjacent.heavy / 3 + self.options / 2;
        self.safe + paired + contested - self.packing.min((self.room - taken) / 2)
    }

    /// The margin of [`margin_second`](Self::margin_second) if she moves first. `None` if she has
    /// no area to move in.
    #[inline]
    pub(crate) fn margin_first(self) -> Option<i32> {
        let take = |areas: Vulnerable| {
            let heavy = i32::from(areas.heavy > 0);
            (
                Vulnerable { count: areas.count - 1, heavy: areas.heavy - heavy },
                self.room - 1 - heavy,
            )
        };
        let ((lone, lone_room), (adjacent, adjacent_room)) = (take(self.lone), take(self.adjacent));
        let protected = Self {
            protective: self.protective - 1,
            safe: self.safe + 1,
            room: self.room - 4,
            ..self
        };
        let after = [
            (self.protective > 0).then_some(protected),
            (lone.count >= 0).then_some(Self { lone, room: lone_room, ..self }),
            (adjacent.count >= 0).then_some(Self { adjacent, room: adjacent_room, ..self }),
            (self.safe > 0).then_some(Self { safe: self.safe - 1, options: 0, ..self }),
        ];
        after.into_iter().flatten().map(Self::margin_second).max()
    }

    /// A score to order moves by, about 48 to a move. The weights were fitted to the nodes that
    /// boards of 36 to 56 squares need, and no verdict depends on them.
    #[inline]
    pub(crate) fn score(self) -> i32 {
        let sure = 25 * self.safe + 42 * self.protective;
        let lone = 15 * self.lone.count + 8 * self.lone.heavy;
        let adjacent = 10 * self.adjacent.count + 3 * self.adjacent.heavy;
        sure + lone + adjacent + 6 * self.options + 3 * self.placements - 12 * self.room
    }
}
