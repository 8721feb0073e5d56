"""What a rater feels: the time from pressing Next to a usable round, in Chromium on a slow 4G connection."""

import asyncio
import json
import shutil
from contextlib import ExitStack
from dataclasses import dataclass
from statistics import median

from playwright.async_api import Browser, Page, async_playwright

from benchmarks.load.client import HOST
from benchmarks.load.reporting import print_table
from benchmarks.load.run import Run
from benchmarks.load.tools import ours, pearmut
from benchmarks.load.tools.base import Tool
from benchmarks.load.work import draw_scores
from tests.services import require

# Milliseconds added to each request, and kilobits a second down and up. Both tools call theirs "slow 4G".
PROFILES = {"Lighthouse's": (150, 1_600, 750), "DevTools'": (562.5, 1_440, 675)}
PAUSES = (0.2, 0.5, 0.8, 1.1, 1.4, 1.7, 2.0)  # Seconds from each round's last answer to Next.

# A round is usable at the first frame after its fields have replaced the last round's and its scripts have run.
STOPWATCH = """({ field, button }) => {
  let old;
  addEventListener("click", ({ target }) => {
    if (!target.matches(button)) return;
    old = document.querySelector(field);
    sessionStorage.pressed = Date.now();
  }, true);
  (function watch() {
    const { pressed } = sessionStorage, shown = document.querySelector(field);
    if (pressed && shown && shown !== old && document.readyState === "complete") {
      delete sessionStorage.pressed;
      requestAnimationFrame(() => console.debug(Date.now() - pressed));
    }
    requestAnimationFrame(watch);
  })();
}"""


@dataclass(frozen=True)
class Screen:
    """How a tool's page is filled in. `fill` is a script that takes the round's scores."""

    field: str
    button: str
    fill: str


OURS = Screen(
    "input[type=radio]",
    "#send",
    """scores => {
      document.querySelectorAll(".panel .options").forEach((each, index) => each.children[scores[index] - 1].click());
      document.querySelector("[name=ranked]").click();
    }""",
)
PEARMUT = Screen(
    "input[data-slider]",
    "#button_next",
    """scores => document.querySelectorAll("input[data-slider]").forEach((slider, index) => {
      slider.value = scores[index];
      for (const type of ["input", "change"]) slider.dispatchEvent(new Event(type, { bubbles: true }));
    })""",
)


async def measure(run: Run) -> None:
    with ExitStack() as stack:
        tools: list[tuple[Tool, Screen]] = [
            (stack.enter_context(ours.start(database, len(PROFILES))), OURS) for database in run.databases
        ]
        if "pearmut" in run.peers:
            tools.append((stack.enter_context(pearmut.start(len(PROFILES))), PEARMUT))
        async with async_playwright() as playwright:
            program = shutil.which("chromium-headless-shell") or require("chromium")
            browser = await playwright.chromium.launch(executable_path=program)
            rows = [
                [profile, tool.name, *_cells(await _waits(browser, tool, screen, profile))]
                for profile in PROFILES
                for tool, screen in tools
            ]
        for tool, _ in tools:
            await tool.verify()
    print_table("From Next to a usable round", ["Slow 4G", "", "Median ms", "Shortest", "Longest"], rows)


def _cells(waits: list[int]) -> list[str]:
    return [f"{each:.0f}" for each in (median(waits), min(waits), max(waits))]


async def _waits(browser: Browser, tool: Tool, screen: Screen, profile: str) -> list[int]:
    """Time the rounds of a new rater, whose cache is empty at the start."""
    [rater] = await tool.admit(1)
    rater.browser.close()
    waits = []
    async with await browser.new_context() as context:
        page = await context.new_page()
        await page.add_init_script(f"({STOPWATCH})({json.dumps(vars(screen))})")
        await page.goto(f"http://{HOST}:{tool.port}{rater.address}")
        await page.wait_for_selector(screen.field, state="attached")
        await _throttle(page, *PROFILES[profile])
        for pause in PAUSES:
            scores = draw_scores(tool.random)
            await page.evaluate(screen.fill, list(scores))
            await asyncio.sleep(pause)
            async with page.expect_console_message(lambda message: message.type == "debug") as stopped:
                await page.click(screen.button)
            waits.append(int((await stopped.value).text))
            tool.acknowledged.append(scores)
    return waits


async def _throttle(page: Page, latency: float, down: int, up: int) -> None:
    session = await page.context.new_cdp_session(page)
    speeds = {"downloadThroughput": down * 1000 / 8, "uploadThroughput": up * 1000 / 8}
    await session.send("Network.enable")
    await session.send("Network.emulateNetworkConditions", {"offline": False, "latency": latency, **speeds})
