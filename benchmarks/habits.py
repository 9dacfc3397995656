"""How the referee fares with each habit of the table, set into games among others. See docs/accuracy.md."""

import random
from collections import Counter, defaultdict
from fnmatch import fnmatch
from pathlib import Path

import chess.pgn
import click

from benchmarks.excerpts import save_excerpt, sort_of
from benchmarks.games import Games, failures_option, files_argument, games_of, release_option, settings_option
from benchmarks.scoring import Score, examine, release_conclusions, score, share
from firmware_bridge.model.settings import Settings
from firmware_bridge.simulation import BLITZ, HABITS, SLOW, Performance, Style, perform
from firmware_bridge.simulation.performance import can_happen
from firmware_bridge.simulation.truth import Episode

ROW = "{:<38}{:>9}{:>9}{:>9}  {}"
LEAD_IN_PLIES, RUN_ON_PLIES = 24, (10, 16)
TRIES = 3000


@click.command()
@files_argument
@click.option("--habit", "patterns", multiple=True, default=["*"], help="A name, or a pattern such as 'analysis-*'.")
@click.option("--games", "count", default=40, type=click.IntRange(1), help="Games for each habit.")
@click.option("--seed", default=1)
@click.option("--alone", is_flag=True, help="With tidy hands, no offences and no other episodes.")
@click.option("--nameless", is_flag=True, help="On a board that senses only occupancy.")
@settings_option
@release_option
@failures_option
def main(
    files: tuple[Path, ...],
    patterns: tuple[str, ...],
    count: int,
    seed: int,
    alone: bool,
    nameless: bool,
    settings: Settings,
    release: Path | None,
    failures: Path | None,
) -> None:
    """Set each habit into the games, or into made-up ones. Exit 1 if a target is missed."""
    names = [name for name in HABITS if any(fnmatch(name, pattern) for pattern in patterns)]
    if not names:
        raise click.UsageError(f"no such habit; choose from {', '.join(HABITS)}")
    games, ours, theirs = games_of(files, seed), Tally(), Tally()
    for name in names:
        performances = [set_into(games, name, f"{name} {seed} {number}", alone) for number in range(count)]
        performances = [each.without_names() if nameless else each for each in performances]
        for number, performance in enumerate(performances):
            for habit, (ply, fault) in ours.add(performance, examine(performance, settings)).items():
                if failures:
                    path = failures / habit / f"{sort_of(fault)} {name} {seed} {number}.trace".replace(",", "")
                    save_excerpt(
                        path.with_name(path.name.replace(" ", "_").replace("|", "+")), performance, settings, ply, fault
                    )
        if release:
            for performance, seen in zip(performances, release_conclusions(performances, release), strict=True):
                theirs.add(performance, score(performance, seen))
    _print(ours, theirs if release else None)
    if missed := ours.missed_targets():
        raise click.ClickException("target missed: " + "; ".join(missed))


def set_into(games: Games, name: str, seed: str, alone: bool = False) -> Performance:
    """A stretch of some game, with the habit in it."""
    dice, habit = random.Random(seed), HABITS[name]
    clock = dice.random() < 0.6 if habit.clock is None else habit.clock
    noise, offences, episodes = (0, 0, 0) if alone else (1, 0.04, 0.03)
    pace = BLITZ if dice.random() < 0.25 else SLOW
    style = Style(noise, pace, "presses" if clock else "none", offences, episode_rate=episodes)
    for _ in range(TRIES):
        game = dice.choice(games)[1]
        if stretch := _stretch(game, name, dice):
            performance = perform(stretch[0], dice.getrandbits(32), style, episodes={stretch[1]: name})
            if any(each.habit == name for each in performance.episodes):
                return performance
    raise click.ClickException(f"no game has a position for {name}")


def _stretch(game: chess.pgn.Game, name: str, dice: random.Random) -> tuple[chess.pgn.Game, int] | None:
    """The moves round a ply that allows the habit, and that ply's number among them."""
    habit, board, moves = HABITS[name], game.board(), list(game.mainline_moves())
    start, run_on = dice.randrange(len(moves)), 0 if habit.moment == "after" else dice.randint(*RUN_ON_PLIES)
    fitting: list[int] = []
    for index, move in enumerate(moves):
        if (index < 2 or index >= start) and can_happen(habit, board, moves[index : index + run_on]):
            fitting.append(index)
            if index >= start:
                break
        board.push(move)
    if not fitting:
        return None
    first = max(0, fitting[-1] - LEAD_IN_PLIES)
    board = game.board()
    for move in moves[:first]:
        board.push(move)
    board = board.copy(stack=False)
    for move in moves[first : fitting[-1] + run_on]:
        board.push(move)
    return chess.pgn.Game.from_board(board), fitting[-1] - first + 1


class Tally:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.played: Counter[str] = Counter()
        self.faults: dict[str, Counter[str]] = defaultdict(Counter)
        """For each habit, its wrong episodes by their first fault's sort."""

    def add(self, performance: Performance, scored: Score) -> dict[str, tuple[int, str]]:
        """Says which habits went wrong, each with its first fault."""
        self.counts.update(scored.counts)
        self.played.update(each.habit for each in performance.episodes)
        blamed: dict[Episode, tuple[int, str]] = {}
        for ply, fault in sorted(scored.errors()):
            for episode in _suspects(performance.episodes, ply):
                blamed.setdefault(episode, (ply, fault))
        for episode, (_, fault) in blamed.items():
            self.faults[episode.habit][sort_of(fault)] += 1
        return {episode.habit: first for episode, first in blamed.items()}

    def right(self, habit: str) -> int:
        return self.played[habit] - self.faults[habit].total()

    def all_right(self) -> int:
        return sum(map(self.right, self.played))

    def offences(self) -> tuple[int, int]:
        """Those alerted, and all that were visible."""
        return self.counts["alerted"] + self.counts["calls made"], self.counts["offences"] + self.counts["calls"]

    def missed_targets(self) -> list[str]:
        alerted, visible = self.offences()
        targets = {
            "99% of episodes right": self.all_right() >= 0.99 * self.played.total(),
            "no habit under 90%": all(self.right(habit) >= 0.9 * count for habit, count in self.played.items()),
            "99.5% of visible offences alerted": alerted >= 0.995 * visible,
        }
        return [target for target, met in targets.items() if not met]


def _suspects(episodes: list[Episode], ply: int) -> list[Episode]:
    """Every fault counts against some episode: all those at its ply, else the nearest before it, else the first."""
    at = [each for each in episodes if each.first_ply <= ply <= each.last_ply]
    ending = [each for each in episodes if HABITS[each.habit].moment == "after" and each.first_ply == ply + 1]
    earlier = sorted((each for each in episodes if each.last_ply < ply), key=lambda each: each.last_ply)
    return at + ending or earlier[-1:] or [min(episodes, key=lambda each: each.first_ply)]


def _print(ours: Tally, theirs: Tally | None) -> None:
    click.echo(ROW.format("habit", "episodes", "right", "release" if theirs else "", "faults"))
    for habit in (name for name in HABITS if name in ours.played):
        count, faults = ours.played[habit], "; ".join(f"{n} {sort}" for sort, n in ours.faults[habit].most_common())
        released = share(theirs.right(habit), count) if theirs else ""
        click.echo(ROW.format(habit, count, share(ours.right(habit), count), released, faults).rstrip())
    count = ours.played.total()
    released = share(theirs.all_right(), count) if theirs else ""
    click.echo(ROW.format("all", count, share(ours.all_right(), count), released, "").rstrip())
    for label, tally in [("Ours", ours), *([("Release", theirs)] if theirs else [])]:
        counts, (alerted, visible) = tally.counts, tally.offences()
        click.echo(
            f"{label}: {counts['games']} games, {counts['plies']} plies, {counts['wrong records']} wrong records. "
            f"Visible offences alerted: {alerted} of {visible}, {share(alerted, visible)}. "
            f"Offences that the table leaves open: {counts['unseen offences alerted']} of {counts['unseen offences']}. "
            f"False alerts: {counts['false alerts']}, and {counts['allowed alerts']} more that the table allows."
        )


if __name__ == "__main__":
    main()
