"""Which way round a board stands, and on a board without names, which known position it shows."""

from firmware_bridge.following.arrangements import STANDARD, is_set_up, opens_from_the_far_side
from firmware_bridge.following.line import Landing
from firmware_bridge.model.records import State
from firmware_bridge.referee.follower import Follower
from firmware_bridge.referee.phases import Phases
from firmware_bridge.referee.sensors import Sensors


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
    elif sheet and phases.playing and sheet.ply == 1 and opens_from_the_far_side(sheet.position, history):
        history.forget(sheet.turn.began.order)  # setting the pieces up
        sheet.reopen()
        sheet.backdate(Landing.after(history.order, history.reset_ms), history.order)
        sensors.turn_round(sheet.position.squares)
        phases.state_that(**turned_round(phases.state))
