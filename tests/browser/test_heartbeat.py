"""The heartbeat of someone who is reading."""

from tests.installation import ROOT

PAGE = '<script type="module" src="/heartbeat.js" data-heartbeat="/beat"></script>'
COUNT_BEATS = "window.beats = 0; navigator.sendBeacon = () => window.beats++"


def test_only_a_person_on_a_visible_page_sends_it_and_at_most_once_a_minute(new_page):
    page = new_page()
    page.route("**/*", lambda route: route.fulfill(body=PAGE, content_type="text/html"))
    page.route("**/*.js", lambda route: route.fulfill(path=ROOT / "d2s_eval" / "static" / "heartbeat.js"))
    page.add_init_script(COUNT_BEATS)
    page.clock.install()
    page.goto("http://127.0.0.1/")  # The routes answer, so nothing is connected to.

    def beats_after(minutes, presses):
        page.clock.fast_forward(minutes * 60_000)
        for _ in range(presses):
            page.keyboard.press("ArrowDown")
        return page.evaluate("window.beats")

    assert [beats_after(5, presses=0), beats_after(0, presses=5), beats_after(1, presses=5)] == [0, 1, 2]
    page.evaluate("Object.defineProperty(document, 'hidden', { value: true })")
    assert beats_after(1, presses=1) == 2
