"""Starts real Anki without a screen, and plays scenes in it.

    python driver.py BASE OPTIONS_AS_JSON

Each line of standard input asks for one scene, in a profile that is opened for it. Its result is
left in `result.json`, and then a line is written to standard output. Whatever Anki prints goes to
standard error.
It runs in Anki's own environment, which has neither numpy nor pytest.
"""

import faulthandler
import importlib
import json
import os
import socket
import struct
import sys
import time
import traceback
from pathlib import Path

import aqt
from anki.utils import int_version
from aqt.profiles import ProfileManager
from aqt.qt import QApplication, QEventLoop, QMessageBox, QTimer

from quick_votes import ONE_MODEL_VARIABLE, speed_up_once_imported

PACKAGE = "ssp_mmc_scheduler"


class Anki:
    def __init__(self):
        self.mw = aqt.mw
        self.messages = []  # the text of each message box; all are answered at once
        self.errors = []
        self.reply = QMessageBox.StandardButton.Yes
        self.longest_block = 0.0
        self._tick = time.perf_counter()
        self._timer = QTimer()
        self._timer.timeout.connect(self._watch)
        self._timer.start(5)
        sys.excepthook = lambda *error: self.errors.append(
            "".join(traceback.format_exception(*error))
        )

    @property
    def col(self):
        return self.mw.col

    @property
    def session(self):
        return self.module("gui.loading").current.session

    def module(self, name):
        return importlib.import_module(f"{PACKAGE}.ssp_mmc.{name}")

    def pause(self, milliseconds):
        loop = QEventLoop()
        QTimer.singleShot(milliseconds, loop.quit)
        loop.exec()

    def until(self, condition, seconds=300):
        end = time.time() + seconds
        while not (found := condition()):
            assert not self.errors, self.errors[0]
            assert time.time() < end, f"timed out; messages: {self.messages}"
            self.pause(2)
        return found

    def settle(self):
        """Waits until neither Anki nor the add-on has work under way."""
        tasks = sys.modules.get(f"{PACKAGE}.ssp_mmc.gui.tasks")
        for _ in range(2):
            self.until(lambda: not self.mw.progress.busy() and not (tasks and tasks._under_way))
            self.pause(20)

    def loaded(self):
        """Changing screens while a page still loads can leave Anki's web view waiting for ever."""
        self.settle()
        self.until(
            lambda: all(
                web._domDone and not web.page().isLoading()
                for web in (self.mw.web, self.mw.bottomWeb)
            )
        )
        self.settle()

    def js(self, web, code):
        results = []
        web.evalWithCallback(code, results.append)
        return self.until(lambda: results)[0]

    def shown(self, class_name):
        def find():
            widgets = QApplication.topLevelWidgets()
            return next(
                (w for w in widgets if type(w).__name__ == class_name and w.isVisible()), None
            )

        return self.until(find)

    def page_text(self, page):
        """Waits for the report, charts included."""
        self.settle()
        drawn = (
            "[...document.querySelectorAll('[data-figure]')].every(box => box.querySelector('svg'))"
        )
        return self.until(
            lambda: self.js(page, f"{drawn} && document.getElementById('report').innerText")
        )

    def click_menu(self, menu, text):
        next(action for action in menu.actions() if text in action.text()).trigger()

    def is_open(self, name):
        return bool(aqt.dialogs._dialogs.get(f"sspMmc{name}", [None, None])[1])

    def view(self):
        return self.module("operations.collection").CollectionView(self.col)

    def settings(self):
        return self.view().presets[0].settings

    def script(self):
        return self.col.get_config("cardStateCustomizer", "")

    def apply(self, tab):
        tab.apply_button.click()
        self.settle()

    def undo(self):
        self.mw.undo()
        self.settle()

    def told_once(self, words):
        self.pause(50)
        assert [words in message for message in self.messages] == [True], self.messages
        self.messages.clear()

    def open_window(self):
        if not self.is_open("Window"):
            self.module("gui.entry_points").open_window()
        window = self.shown("Window")
        self.settle()
        return window

    def tab(self, window, name):
        window.select(getattr(self.module("gui.window"), name))
        self.settle()
        return window.tab

    def switch_on(self, on_phones=False):
        window = self.open_window()
        self.tab(window, "SettingsTab").form.phones.setChecked(on_phones)
        window.tab.form.keeps_up.setChecked(True)  # The made-up logs have no routine.
        window.tab.form.enabled.setChecked(True)
        self.settle()
        window.tab.save_button.click()
        self.settle()
        return window

    def review(self):
        self.mw.moveToState("overview")
        self.loaded()
        self.mw.moveToState("review")
        self.question()

    def question(self):
        reviewer = self.mw.reviewer
        self.until(lambda: reviewer.state == "question" and reviewer._states_mutated)
        self.loaded()
        return reviewer.card

    def dates(self):
        return self.col.db.all("select id, due, ivl from cards order by id")

    def crash(self, result):
        """Ends the scene and the process at once, with the collection still open."""
        Path(self.mw.pm.base, "result.json").write_text(json.dumps(result))
        end_at_once()

    def _watch(self):
        now = time.perf_counter()
        self.longest_block = max(self.longest_block, now - self._tick)
        self._tick = now
        for box in QApplication.topLevelWidgets():
            if isinstance(box, QMessageBox) and box.isVisible():
                self.messages.append(box.text())
                (box.button(self.reply) or box.buttons()[0]).click()


def make_home(base, profile, welcomed, language="en_US", night=False):
    manager = ProfileManager(base)
    manager.setupMeta()
    manager.meta.update(
        defaultLang=language,
        firstRun=False,
        check_for_updates=False,
        check_for_addon_updates=False,
        last_addon_update_check=int(time.time()),
        last_run_version=int_version(),
        theme=2 if night else 1,
    )
    make_profile(manager, profile, welcomed)
    manager.db.close()


def make_profile(manager, name, welcomed):
    manager.create(name)
    manager.load(name)
    manager.profile.update(autoSync=False, syncMedia=False, sspMmcWelcomed=welcomed)
    manager.save()


def reply(word):
    with open(_REPLIES, "w", closefd=False) as replies:
        print(word, file=replies)


def end_at_once():
    """Asks to be killed, since Qt's web engine can crash or hang if its process ends itself."""
    sys.__stdout__.flush()
    reply("ended")
    time.sleep(60)
    os._exit(1)


def raise_loopback():
    import fcntl  # Windows has no such module, and no namespaces that would need it.

    set_flags = 0x8914
    up_and_running = 0x49
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_flags, struct.pack("16sH14x", b"lo", up_and_running))


def start(base, profile, welcomed, looks):
    make_home(Path(base), profile, welcomed, **looks)
    aqt.AnkiApp.KEY = f"ssp-mmc-{os.getpid()}"
    app = aqt._run(["anki", "-b", base, "-p", profile], exec=False)
    return app, Anki()


def switch_profile(anki, profile, welcomed):
    """Leaves nothing of the scene before, as far as our own scenes change anything."""
    if anki.col:
        for window in QApplication.topLevelWidgets():
            if type(window).__name__ == "DeckOptionsDialog" and window.isVisible():
                window.require_close()
        anki.loaded()
        anki.mw.unloadProfile(lambda: None)
        anki.until(lambda: anki.col is None and not anki.mw.isVisible())
    anki.settle()
    anki.messages.clear()
    anki.reply = QMessageBox.StandardButton.Yes
    anki.module("gui.messages")._told.clear()
    anki.module("gui.addon").set_shows_state_line(False)
    make_profile(anki.mw.pm, profile, welcomed)
    anki.mw.loadProfile()


def main(base, options):
    options = json.loads(options)
    if options["isolated"]:
        raise_loopback()
    speed_up_once_imported(f"{PACKAGE}.ssp_mmc.operations.solve")
    anki = None
    for line in sys.stdin:
        faulthandler.dump_traceback_later(600, exit=True, file=sys.__stderr__)
        request = json.loads(line)
        profile, looks = request["profile"], request["looks"]
        os.environ[ONE_MODEL_VARIABLE] = request["environment"].get(ONE_MODEL_VARIABLE, "")
        welcomed = looks.pop("welcomed", True)
        module, name = request["scene"].split(".")
        scenes = importlib.import_module(module)
        getattr(scenes, f"before_{name}", lambda: None)()
        if anki:
            switch_profile(anki, profile, welcomed)
        else:
            _app, anki = start(base, profile, welcomed, looks)
        anki.until(lambda: aqt.mw.col and aqt.mw.state == "deckBrowser")
        anki.loaded()
        result = getattr(scenes, name)(anki, **request["arguments"])
        anki.settle()
        assert not anki.errors, anki.errors[0]
        assert not anki.messages, anki.messages
        Path(base, "result.json").write_text(json.dumps(result))
        faulthandler.cancel_dump_traceback_later()
        reply("played")
    if anki and anki.col:
        anki.col.close()


if __name__ == "__main__":
    sys.modules["driver"] = sys.modules[__name__]  # The scenes import this module by that name.
    _REPLIES = os.dup(1)  # No child inherits this copy, so it closes when this process ends.
    os.dup2(2, 1)
    try:
        main(*sys.argv[1:])
    except BaseException:
        traceback.print_exc(file=sys.__stderr__)
        end_at_once()  # The traceback still holds Qt's objects, which are not safe to free.
    end_at_once()
