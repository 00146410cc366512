"""Sliders, animation and Run All, in real JupyterLab."""

import random
import time
from collections import defaultdict
from contextlib import contextmanager
from statistics import median

import nbformat

from ratelimit_lab.launch import course_folder
from tests.benchmarks.timing import Row
from tools.build_notebooks import METADATA
from tools.jupyterlab import jupyterlab

BASELINE = """
import plotly.graph_objects as go
from ipywidgets import interact
arrivals = traffic.poisson(25, 20)

@interact(rate=(1, 10))
def draw(rate):
    result = simulate(TokenBucket(rate, 8), arrivals)
    go.Figure(go.Scatter(x=result.time, y=result.allowed.astype(int), mode="markers")).show()
"""
BARE_SLIDER = """
from ipywidgets import HTML, IntSlider, VBox
slider, text = IntSlider(5), HTML("<samp>5</samp>")
slider.observe(lambda change: setattr(text, "value", f"<samp>{change.new}</samp>"), "value")
VBox([slider, text])
"""
ALGORITHMS = ["FixedWindow", "SlidingLog", "SlidingCells", "SlidingCounter", "TokenBucket", "LeakyBucket", "GCRA"]
ALGORITHMS += ["AllOf", "GuavaRateLimiter", "NginxLimitReq", "ConcurrencyLimit"]
ROUNDS = 6  # of four key presses each
PAUSES = random.Random(0)

# Milliseconds from a key press on the first slider to the frame after the new picture is drawn.
NUDGE = """async (box, key) => {
    const frame = () => new Promise(requestAnimationFrame);
    const shown = () => box.querySelector('.rl-player')?.dataset.revision
        ?? box.querySelector('.scatterlayer .point, samp');
    const before = shown(), started = performance.now();
    box.querySelector('.noUi-handle').dispatchEvent(new KeyboardEvent('keydown', {key}));
    while (!shown() || shown() === before) {
        if (performance.now() - started > 20000) throw new Error('the slider changed nothing');
        await frame();
    }
    return performance.now() - started;
}"""
FRAME_TIME = """async () => {
    const frame = () => new Promise(requestAnimationFrame), started = await frame();
    for (let count = 1; count < 120; count++) await frame();
    return ((await frame()) - started) / 120;
}"""
LAST_REPAINT = """async box => {
    const started = performance.now();
    let last = started;
    new MutationObserver(() => (last = performance.now()))
        .observe(box, {subtree: true, attributeFilter: ['data-revision']});
    await new Promise(done => setTimeout(done, 2000));
    return last - started;
}"""


def nudges(box):
    at_top = box.locator(".noUi-handle").first.evaluate("knob => knob.ariaValueNow === knob.ariaValueMax")
    for key in ["ArrowLeft", "ArrowRight"][:: 1 if at_top else -1] * 2:
        box.page.wait_for_timeout(PAUSES.uniform(110, 127))  # so that presses fall all over a frame
        yield box.evaluate(NUDGE, key)


@contextmanager
def playing(card):
    card.locator(".rl-play").click()
    card.page.wait_for_timeout(300)  # the click itself makes JupyterLab redraw the cell
    yield
    card.locator(".rl-play").click()


def repaints(card, baseline):
    """Median milliseconds when "paused", "playing" and with "interact". They take turns, as machines drift."""
    card.scroll_into_view_if_needed()
    times = defaultdict(list)
    for _ in range(ROUNDS):
        times["paused"] += nudges(card)
        if card.locator(".rl-play").is_visible():
            with playing(card):
                times["playing"] += nudges(card)
        if baseline:
            times["interact"] += nudges(baseline)
    return {name: median(each) for name, each in times.items()}


def after_fast_drag(card):
    card.locator(".noUi-handle").nth(1).hover()
    track, mouse = card.locator(".noUi-base").nth(1).bounding_box(), card.page.mouse
    mouse.down()
    for side in (1, 0, 1, 0, 1):
        mouse.move(track["x"] + side * track["width"], track["y"], steps=12)
    mouse.up()
    return card.evaluate(LAST_REPAINT)


def alone(lab, name, code):
    """A running notebook with `code` as its only cell."""
    cells = [nbformat.v4.new_code_cell(f"from ratelimit_lab import *\n{code}")]
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=METADATA), lab.folder / f"{name}.ipynb")
    notebook = lab.open(f"{name}.ipynb", reduced_motion="reduce")
    notebook.run_all()
    return notebook


def rows():
    with jupyterlab(course_folder()) as lab:
        baseline, frame_times = alone(lab, "baseline", BASELINE).cell(0), []

        def slider_rows(what, card, at_most=None):
            times = repaints(card, None if at_most else baseline)
            peer = ("interact", times.pop("interact"), 4) if "interact" in times else ()
            for state, milliseconds in times.items():
                yield Row(f"slider, {state}: {what}", milliseconds, "ms", *peer, at_most=at_most)
            if "playing" in times:
                with playing(card):
                    frame_times.append(card.evaluate(FRAME_TIME))

        notebook = alone(lab, "bare", BARE_SLIDER)
        times = repaints(notebook.cell(0), baseline)
        yield Row("for scale, a slider that only sets a text", times["paused"], "ms", "interact", times["interact"])
        notebook.close()

        for name in ALGORITHMS:
            for count, at_most in [(500, None), (50_000, 150)]:
                notebook = alone(lab, "playground", f"playground({name}, traffic.poisson({count / 20}, 20))")
                yield from slider_rows(f"{name}, {count:,} arrivals", notebook.cell(0), at_most)
                if name == "TokenBucket":
                    drag = after_fast_drag(notebook.cell(0))
                    yield Row(f"last repaint after a fast drag, {count:,} arrivals", drag, "ms")
                notebook.close()

        timed = set()
        for path in sorted([*lab.folder.glob("[01]*.ipynb"), *lab.folder.glob("interview/*.ipynb")]):
            notebook = lab.open(path.relative_to(lab.folder).as_posix(), reduced_motion="reduce")
            started = time.perf_counter()
            notebook.command("notebook:run-all-cells")
            yield Row(f"Run All: {path.stem}", time.perf_counter() - started, "s", at_most=10)
            notebook.wait_until_drawn()
            for card in notebook.page.locator(".rl-card:has(.rl-player):has(.noUi-handle)").all():
                if (title := card.locator(".rl-title").first.text_content()) not in timed:
                    timed.add(title)
                    yield from slider_rows(f"“{title}” in {path.stem}", card)
            notebook.close()
        yield Row("a frame of the median animation", median(frame_times), "ms", at_most=17)
        yield Row("a frame of the slowest animation (60 fps is 16.7 ms)", max(frame_times), "ms", at_most=17)
