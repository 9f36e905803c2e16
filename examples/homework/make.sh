#!/bin/sh
# Makes sheet.pdf and key.pdf in the current folder. Change the three positions for a new sheet.
set -eu
gamecat=${GAMECAT:-gamecat}
source=$(dirname "$0")
sum='..#...|..#.#.|##.###|#...#.'
small='..|.#|..'
hot='2x3'

"$gamecat" draw "$sum" --plain --out sum.tex
"$gamecat" draw "$sum" --out sum-answer.tex
"$gamecat" value "$sum" --columns value,outcome --format latex > winner.tex
"$gamecat" draw "$small" --as moves --plain --out moves.tex
"$gamecat" draw "$small" --as moves --out moves-answer.tex
"$gamecat" steps "$small" --format latex > steps.tex
"$gamecat" draw "$hot" --plain --out hot.tex
"$gamecat" draw "$hot" --as thermograph --out hot-answer.tex
"$gamecat" value --ruleset clobber xo xoo xooo xoooo --columns position --format latex > rows.tex
"$gamecat" value --ruleset clobber xo xoo xooo xoooo --columns position,value,atomic_weight \
  --format latex > rows-answer.tex

for job in sheet key; do
  TEXINPUTS="$source:" pdflatex -interaction=nonstopmode -halt-on-error -jobname "$job" \
    "\\def\\job{$job}\\input{homework}" > "$job.out"
done
