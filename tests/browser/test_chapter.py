"""The token bucket chapter in real JupyterLab."""

import pytest
from playwright.sync_api import expect

expect.set_options(timeout=60_000)

TIMELINE = "canvas => canvas.getContext('2d').getImageData(60, 265, 300, 80).data.join()"


@pytest.fixture(scope="module")
def chapter(lab):
    notebook = lab.open("04_token_bucket.ipynb", height=1000, reduced_motion="reduce")
    assert notebook.page.locator(".jp-RenderedImage img").count() >= 4, "unrun, it shows its stored pictures"
    notebook.run_all()
    yield notebook
    assert (notebook.errors, notebook.outside_requests, notebook.logged()) == ([], [], [])
    notebook.close()


@pytest.fixture
def card(chapter):
    card = chapter.page.locator(".rl-card:has(.rl-player)")
    card.scroll_into_view_if_needed()
    return card


def pixels(card):
    return card.locator("canvas").evaluate("canvas => canvas.toDataURL()")


def test_dragging_a_slider_changes_the_picture_and_ticks_a_goal(chapter, card):
    before, mouse = pixels(card), chapter.page.mouse
    card.locator(".noUi-handle").nth(1).hover()
    track = card.locator(".noUi-base").nth(1).bounding_box()
    mouse.down()
    mouse.move(track["x"] + track["width"] + 20, track["y"], steps=12)
    mouse.up()
    expect(card.locator(".rl-summary")).to_contain_text("60 of 60 get through")
    assert pixels(card) != before
    expect(card.locator(".rl-reached")).to_have_count(0)
    card.get_by_label("Traffic").select_option("steady")
    card.locator(".noUi-handle").last.press("End")
    expect(card.locator(".rl-summary")).to_contain_text("of 500 get through")
    expect(card.locator(".rl-reached")).to_have_count(1)


def test_the_kept_parts_of_a_scene_follow_a_slider_and_the_window(chapter, card):
    def timeline():
        return card.locator("canvas").evaluate(TIMELINE)

    player, knob = card.locator(".rl-player"), card.locator(".noUi-handle").nth(1)
    before, drawn = timeline(), []
    for key in ("Home", "End"):
        revision = player.get_attribute("data-revision")
        knob.press(key)
        expect(player).not_to_have_attribute("data-revision", revision)
        drawn.append(timeline())
    assert drawn[0] != before == drawn[1]

    width = card.locator("canvas").get_attribute("width")
    chapter.page.set_viewport_size({"width": 700, "height": 1000})
    card.scroll_into_view_if_needed()
    expect(card.locator("canvas")).not_to_have_attribute("width", width)
    narrow = timeline()
    card.locator(".rl-player").dispatch_event("transitionend")  # as a change of theme does: it is all drawn afresh
    assert timeline() == narrow


def test_sending_a_request_by_keyboard_explains_its_verdict(card):
    card.get_by_label("Traffic").select_option("only mine")
    expect(card.locator(".rl-summary")).to_contain_text("No traffic")
    card.get_by_role("button", name="Send a request").press("Enter")
    expect(card.locator(".rl-caption")).to_contain_text("Admitted at")
    card.get_by_role("button", name="Remove mine").press("Space")
    expect(card.locator(".rl-summary")).to_contain_text("No traffic")


def test_it_starts_still_for_reduced_motion_and_plays_on_request(card):
    clock = card.locator(".rl-clock")
    stopped_at = clock.inner_text()
    card.get_by_role("button", name="Play").click()
    expect(clock).not_to_have_text(stopped_at)
    card.get_by_role("button", name="Pause").click()


def test_a_prediction_answers_back(chapter):
    chapter.page.get_by_role("button", name="All 50").click()
    expect(chapter.page.locator(".rl-feedback")).to_contain_text("Not so.")
