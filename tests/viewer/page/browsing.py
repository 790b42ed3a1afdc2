"""Using the viewer's page in a browser."""

import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

import rrcdata
from tests.viewer.serving import served

FORMS = ("server", "file")
WINDOW = {"width": 1280, "height": 720}
PATIENCE = 60  # seconds, after which a condition is taken never to come
# The page's content security policy forbids what Playwright's own wait_for_function does.
_SETTLED = """async (patience) => {
    const deadline = Date.now() + patience;
    const isReady = () => document.querySelector("main[data-ready]");
    while (Date.now() < deadline) {
        const wasReady = isReady();
        if (wasReady) await new Promise(requestAnimationFrame);
        await new Promise((resolve) => setTimeout(resolve));
        if (wasReady && isReady()) return; // a view may send the browser on to another
    }
    throw new Error("No view was drawn.");
}"""


@contextmanager
def published(form, folder, truth, *found, **options):
    """The address of labels or results, on a server or as a single file."""
    path = folder / "page.html"
    if form == "server":
        with served(truth, *found, **options) as site:
            yield site.viewer.url
        return
    if found:
        rrcdata.evaluate(truth, *found, report=path, **options)
    else:
        rrcdata.show(truth, path, **options)
    yield path.as_uri()


def eventually(read, expected):
    deadline = time.monotonic() + PATIENCE
    while (value := read()) != expected:
        assert time.monotonic() < deadline, f"{value!r} never became {expected!r}"
        time.sleep(0.01)


class Tab:
    """A tab, which notes all that is logged, thrown, or asked of anywhere but its own site."""

    def __init__(self, page):
        self.page = page
        self.site = ""
        self.troubles = []
        self.forgives_failed_loads = False  # the browser itself logs each answer that is an error
        page.on("console", self._note_message)
        page.on("pageerror", lambda error: self.troubles.append(error))
        page.on("dialog", self._dismiss)
        page.on("request", self._note_if_foreign)

    def _note_message(self, message):
        if not (self.forgives_failed_loads and message.text.startswith("Failed to load resource")):
            self.troubles.append(message.text)

    def _dismiss(self, dialog):
        self.troubles.append(dialog.message)
        dialog.dismiss()

    def _note_if_foreign(self, request):
        if not request.url.startswith((self.site, "data:", "blob:")):
            self.troubles.append(request.url)

    def clear(self):
        """As good as a new tab, which takes much longer. Returns the troubles so far."""
        self.page.goto("about:blank")
        self.page.unroute_all()
        self.page.set_viewport_size(WINDOW)
        self.page.emulate_media(color_scheme="light")
        self.page.mouse.move(0, 0)
        troubles = self.troubles
        self.troubles = []
        self.forgives_failed_loads = False
        return troubles

    def open(self, site, view="", **params):
        if self.page.url != "about:blank":
            self.page.goto("about:blank")  # or the last site's late requests would seem foreign
        self.site = site
        self.page.goto(f"{site}#/{view}?{urlencode(params)}")
        self.settle()
        return self

    def reload(self):
        self.page.reload()
        self.settle()

    def settle(self):
        """Until the view is there, and its drawings are painted."""
        self.page.evaluate(_SETTLED, 1000 * PATIENCE)

    @contextmanager
    def moving(self):
        """Round an action that changes the address, after which the old view would still seem ready."""
        self.page.evaluate("delete document.querySelector('main').dataset.ready")
        yield
        self.settle()

    def go(self, view, **params):
        with self.moving():
            address = f"#/{view}?{urlencode(params)}"
            self.page.evaluate("(address) => { history.replaceState(null, '', '#'); location.hash = address }", address)

    def follow(self, selector):
        with self.moving():
            self.page.locator(selector).first.click()

    def choose(self, name, value):
        with self.moving():
            self.page.select_option(f"select[name={name}]", value)

    def enter(self, name, text):
        with self.moving():
            self.page.fill(f"input[name={name}]", text)

    def leave_by(self, key):
        with self.moving():
            self.page.keyboard.press(key)

    def back(self):
        with self.moving():
            self.page.evaluate("history.back()")

    def forward(self):
        with self.moving():
            self.page.evaluate("history.forward()")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        self.settle()

    def click(self, selector):
        self.page.locator(selector).first.click()
        self.settle()

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    def count(self, selector):
        return self.page.locator(selector).count()

    def boxes(self, selector):
        """On the screen."""
        return self.page.eval_on_selector_all(selector, "(all) => all.map((e) => e.getBoundingClientRect().toJSON())")

    def styles(self, selector, name):
        script = "(all, name) => all.map((element) => getComputedStyle(element).getPropertyValue(name))"
        return self.page.eval_on_selector_all(selector, script, name)

    def rows(self, selector, cells="td"):
        script = "(all, cells) => all.map((row) => [...row.querySelectorAll(cells)].map((cell) => cell.textContent))"
        return self.page.eval_on_selector_all(selector, script, cells)

    def download(self, label):
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=label, exact=True).click()
        return Path(started.value.path()).read_bytes().decode()

    @property
    def view(self):
        return self.page.get_attribute("main", "data-ready")

    @property
    def params(self):
        return dict(parse_qsl(self.page.evaluate("location.hash").partition("?")[2]))

    @property
    def total(self):
        """Of what a grid lists, on all its pages."""
        return int(self.page.text_content(".count").split()[0].replace(",", ""))

    @property
    def names(self):
        """Of the pictures that the cards show."""
        return self.texts(".card .name bdi")

    @property
    def words(self):
        """The first text on each card: its truth or, if it has none, its prediction."""
        return [texts[0] for texts in self.rows(".card", ".text")]

    @property
    def image_widths(self):
        """Of the cards' images; 0 until one is loaded."""
        return self.page.eval_on_selector_all(".card img", "(all) => all.map((image) => image.naturalWidth)")

    @property
    def in_sight(self):
        """The left, top, width and height of what the camera sees."""
        return [float(value) for value in self.page.get_attribute(".stage > svg", "viewBox").split()]
