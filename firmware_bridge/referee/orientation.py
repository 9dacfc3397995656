"""Which way round a board stands, and on a board without names, which known position it shows."""

from firmware_bridge.following.arrangements import STANDARD, is_nearly_set_up, is_set_up, opens_from_the_far_side
from firmware_bridge.following.line import Landing
from firmware_bridge.model.records import State
from firmware_bridge.referee.follower import Follower
from firmware_bridge.referee.phases import BETWEEN_GAMES, Phases
from firmware_bridge.referee.sensors import Sensors
from firmware_bridge_drivers.placement import EMPTY


def turned_round(state: State) -> dict[str, object]:
    """What changes in the state of a board that is found to stand the other way round."""
    return {"flipped": not state.flipped, "white_side": "left" if state.flipped else "right"}


def recognise(sensors: Sensors, phases: Phases, follower: Follower | None) -> None:
    """Without names, the game's own position and the start position are known by the squares that they occupy."""
    history, sheet = sensors.history, follower.sheet if follower else None
    take_as = follower.judge.interpreter.take_as if follower else sensors.name_as
    if sheet and not phases.playing and not history.differing(sheet.position.squares):
        take_as(sheet.position.squares)
    elif is_set_up(history.squares):
        start = sheet.position_before(1).squares if sheet else STANDARD
        take_as(start if is_set_up(start) else STANDARD)
    elif phases.phase in BETWEEN_GAMES and is_nearly_set_up(less_a_few := _on_the_home_ranks(history.squares)):
        take_as(less_a_few)
    elif sheet and phases.playing and sheet.ply == 1 and opens_from_the_far_side(sheet.position, history):
        history.forget(sheet.turn.began.order)  # setting the pieces up
        sheet.reopen()
        sheet.backdate(Landing.after(history.order, history.reset_ms), history.order)
        sensors.turn_round(sheet.position.squares)
        phases.state_that(**turned_round(phases.state))


def recognise_the_record(sensors: Sensors, phases: Phases, follower: Follower) -> bool:
    """Whether the pieces stand as an arbiter has entered them. Without names, they are then taken to be those."""
    history, entered = sensors.history, follower.sheet.position.squares
    if phases.linked and not history.named:
        if not history.differing(entered):
            follower.judge.interpreter.take_as(entered)
        elif not history.differing(entered[::-1]):
            sensors.log_all()
            history.reset(entered, history.changes[-1].t_ms if history.changes else history.reset_ms)
            phases.state_that(**turned_round(phases.state))
    return phases.linked and history.squares == entered


def _on_the_home_ranks(squares: str) -> str:
    """With the start position's names for the pieces that stand there."""
    return "".join(each if EMPTY in (each, home) else home for each, home in zip(squares, STANDARD, strict=True))
