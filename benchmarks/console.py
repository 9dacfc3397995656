"""What a hall of 1,000 boards costs the browser: `python -m benchmarks.console`.

It counts the CPU time of the page's main thread.
"""

import asyncio
import shutil
import tempfile
import time
from pathlib import Path

import click
from playwright.async_api import Browser, CDPSession, async_playwright

from benchmarks.hall import product
from benchmarks.hall.emulators import emulators
from benchmarks.hall.scripts import Scenario, load_games, seat_players

_SCREENS = {"phone": (360, 740), "laptop": (1280, 800)}
_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-gpu"]
_FRAMES = 200
_SCROLL = """async (frames) => {
  for (let frame = 0; frame < frames; frame++) {
    scrollBy(0, 30);
    await new Promise(requestAnimationFrame);
  }
}"""
_WATCH_S = 10
_PLAYING = 120
"""All that scroll into view. A page is sent no positions of the rest, so they may as well stand still."""


async def _cpu_ms(session: CDPSession) -> float:
    metrics = (await session.send("Performance.getMetrics"))["metrics"]
    return next(float(each["value"]) * 1000 for each in metrics if each["name"] == "ThreadTime")


async def _measure(browser: Browser, link: str, screen: str) -> str:
    width, height = _SCREENS[screen]
    page = await browser.new_page(viewport={"width": width, "height": height})
    session = await page.context.new_cdp_session(page)
    await session.send("Performance.enable")
    await page.goto(link)
    await page.locator(".tile .clock").first.wait_for(timeout=120_000)
    await page.locator(".boards-head").evaluate("(head) => head.scrollIntoView()")
    await asyncio.sleep(1)
    began, loaded = time.monotonic(), await _cpu_ms(session)
    await asyncio.sleep(_WATCH_S)
    watched = await _cpu_ms(session)
    share = (watched - loaded) / 1000 / (time.monotonic() - began)
    began = time.monotonic()
    await page.evaluate(_SCROLL, _FRAMES)
    rate = _FRAMES / (time.monotonic() - began)
    frame_ms = (await _cpu_ms(session) - watched) / _FRAMES
    tiles = await page.locator(".tile").count()
    await page.close()
    scrolling = f"{frame_ms:.1f} ms a frame at {rate:.0f} frames/s"
    return f"{screen}: {tiles} boards drawn; watching, {share:.1%} of a core; scrolling, {scrolling}"


async def _run(boards: int, seconds: float) -> None:
    scenario = Scenario("console", boards)
    seats = seat_players(Scenario("playing", _PLAYING), load_games([]), seconds)
    with tempfile.TemporaryDirectory(prefix="console-benchmark-") as folder, emulators(scenario, seats) as hall:
        async with (
            product.running(Path(folder, "data"), "dgt", hall.paths, boards) as run,
            async_playwright() as driver,
        ):
            path = shutil.which("chromium") or shutil.which("chromium-browser")
            browser = await driver.chromium.launch(executable_path=path, args=_FLAGS)
            playing = asyncio.create_task(asyncio.to_thread(hall.play, seconds))
            for screen in _SCREENS:
                line = await _measure(browser, f"{run.url}/#join={run.token}", screen)
                click.echo(f"{line} (void: play had ended; raise --seconds)" if playing.done() else line)
            await browser.close()
            await playing


@click.command(help=__doc__)
@click.option("--boards", type=click.IntRange(min=_PLAYING), default=1000)
@click.option("--seconds", type=click.FloatRange(min=30), default=60, help="How long the boards play.")
def main(boards: int, seconds: float) -> None:
    asyncio.run(_run(boards, seconds))


if __name__ == "__main__":
    main()
