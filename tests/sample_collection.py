"""Builds real Anki collections with chosen review histories."""

import json
import re
import sqlite3
import time
from contextlib import closing
from dataclasses import replace
from datetime import date, datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from anki.collection import Collection
from anki.scheduler_pb2 import CardAnswer

from ssp_mmc.calibration.forecast import Forecast
from ssp_mmc.memory.models.fsrs6 import Fsrs6
from ssp_mmc.memory.revlog import DAY_SECONDS, LEARN, MANUAL, REVIEW
from ssp_mmc.operations.answer import AnswerButtons
from ssp_mmc.operations.apply import apply_plan
from ssp_mmc.operations.backlog import plan_spreading
from ssp_mmc.operations.catch_up import catch_up_session
from ssp_mmc.operations.change_settings import save_settings
from ssp_mmc.operations.collection import CollectionView, load_presets
from ssp_mmc.operations.configure import check_settings, plan_switching_on
from ssp_mmc.operations.exam import plan_new_exam, start_exam_session, status_of
from ssp_mmc.operations.first_run import changes_to_switch_on, recommended_ticks
from ssp_mmc.operations.phones import wanted_script
from ssp_mmc.operations.reschedule import cards_to_move, plan_reschedule, plan_waiting_cards
from ssp_mmc.operations.rollback import plan_last_rollback
from ssp_mmc.operations.sessions import start_session
from ssp_mmc.operations.solve import policies_of, policy_of
from ssp_mmc.operations.stop import plan_stop
from ssp_mmc.settings import Exam
from ssp_mmc.storage.folder import folder_of
from ssp_mmc.storage.phone_script import PhoneScript, update_script
from ssp_mmc.storage.records import list_records

# With floor and ceiling at 90%, the interval is the stability. A lone row with interval N then
# makes a card for which the policy says N.
# Such a log has no lapses, so its owner vouches for their grades.
AT_STABILITY = {"hard_means": "remembered", "retention_floor": 0.9, "retention_ceiling": 0.9}


class Row(NamedTuple):
    days_ago: float
    grade: int = 3
    kind: int = REVIEW
    interval: int = 10
    factor: int = 2500
    taken_ms: int = 8001  # A whole second that many answers share would count as made up.


def reset(days_ago):
    return Row(days_ago, 0, MANUAL, 0, 0, 0)


def learned(days_ago):
    return [Row(days_ago, 3, LEARN, -600, 0), Row(days_ago, 3, LEARN, 1)]


def random_history(rng):
    rows = []
    day = int(rng.integers(50, 900))
    if rng.random() < 0.7:
        rows += learned(day)[: rng.integers(1, 3)]
    for _ in range(rng.integers(0, 12)):
        day = max(day - int(rng.choice([0, 0, 1, 3, 10, 40])), 1)
        grade = int(rng.integers(1, 5))
        kind = int(rng.choice([0, 1, 1, 1, 1, 2, 3]))
        interval = int(rng.choice([-600, -90_000, 1, 7, 120]))
        answer = Row(day, grade, kind, interval, int(rng.choice([0, 550, 1100, 1300, 2500])))
        odd = [reset(day), Row(day, grade, 3, -600, 0), Row(day, 0, 4, 9), Row(day, 0, 5, 9)]
        rows.append(odd[rng.integers(4)] if rng.random() < 0.25 else answer)
    return rows


def sm2_histories(count, rng):
    """A row a card: the days before each review, and its grade."""
    model = Fsrs6()
    state = model.next_state(model.first_state(np.full(count, 3)), days=0.007, grade=3)
    gaps = [np.ones(count, int)]
    grades = []
    for _ in range(7):
        is_recalled = rng.random(count) < model.recall(state, gaps[-1])
        grades.append(np.where(is_recalled, rng.choice([2, 3, 4], count, p=[0.25, 0.65, 0.1]), 1))
        state = model.next_state(state, days=gaps[-1], grade=grades[-1])
        gaps.append(np.where(is_recalled, gaps[-1] * rng.uniform(1.8, 3, count) + 1, 1).astype(int))
    return np.transpose(gaps), np.transpose(grades)


class SampleCollection:
    keeps_up = True  # A made-up log has no routine, so its owner says this on switching on.

    def __init__(self, path, fsrs=True):
        self.path = path
        is_new = not path.exists()
        self.col = Collection(str(path))
        self._next_id = (
            1_500_000_000_000
            + (self.col.db.scalar("select count() from revlog") + self.col.card_count()) * 2
        )
        if is_new:
            self.col.db.execute("update col set crt = crt - ?", 5000 * DAY_SECONDS)
            # Half a day from any rollover, whenever the tests run.
            self.col.set_config("rollover", (datetime.now().hour + 12) % 24)
            self.col.set_config("fsrs", fsrs)
            self.reopen()

    @property
    def today(self):
        return self.col.sched.today

    def reopen(self):
        self.col.close()
        self.col = Collection(str(self.path))

    def close(self):
        self.col.close()
        return self.path

    def add(self, rows, due=5, **fields):
        return self.add_many([(rows, {"due": due, **fields})])[0]

    def add_many(self, cards):
        """`due` counts from today on a review card. The other fields are columns of `cards`."""
        db = self.col.db
        ids = []
        today = self.today
        noon = self.col.sched.day_cutoff - DAY_SECONDS // 2 - 7200
        note_type = self.col.models.by_name("Basic (and reversed card)")["id"]
        notes = []
        card_rows = []
        log = []
        for rows, given in cards:
            card_id = self._id()
            answers = [row for row in rows if row.grade]
            fields = (
                {"nid": card_id, "did": 1, "ord": 0, "type": 2, "queue": 2, "due": 5}
                | {
                    "ivl": max(answers[-1].interval, 1) if answers else 10,
                    "factor": 2500,
                    "reps": len(answers),
                    "data": "{}",
                    "text": f"card {card_id}",
                }
                | given
            )
            fields["due"] += today if fields["type"] == 2 else 0
            notes.append(
                (
                    fields["nid"],
                    f"g{card_id}",
                    note_type,
                    f"{fields['text']}\x1fback",
                    fields["text"],
                )
            )
            card_rows.append((card_id, *(fields[name] for name in _CARD_COLUMNS)))
            for row in rows:
                time_ms = int(noon - row.days_ago * DAY_SECONDS) * 1000 + self._id() % 3_000_000
                log.append(
                    (time_ms, card_id, row.grade, row.interval, row.factor, row.taken_ms, row.kind)
                )
            ids.append(card_id)

        def insert():
            db.executemany(
                "insert or ignore into notes values (?, ?, ?, 0, -1, '', ?, ?, 0, 0, '')", notes
            )
            db.executemany(
                "insert into cards values (?, ?, ?, ?, 0, -1, ?, ?, ?, ?, ?, ?, 0, 0, 0, 0, 0, ?)",
                card_rows,
            )
            db.executemany("insert into revlog values (?, ?, -1, ?, ?, 0, ?, ?, ?)", log)

        db.transact(insert)
        return ids

    def add_new(self, count):
        new = {"type": 0, "queue": 0, "ivl": 0, "factor": 0}
        return self.add_many([([], new | {"due": place}) for place in range(count)])

    def add_busy_month(self):
        """So much recent study, on suspended cards, that a reschedule has room on every day."""
        rows = [Row(day, interval=1) for day in range(30, 0, -1)]
        self.add_many([(rows, {"queue": -1})] * 1500)

    def add_days_of_poor_first_reviews(self, **fields):
        for _ in range(6):
            self.pass_a_day()
        self.add_many([([Row(4, 3, LEARN, 2), Row(2, 1 + 2 * (n % 2))], fields) for n in range(80)])

    def add_studied(self, count, seed=0, **fields):
        """SM-2 histories of a learner who obeys default FSRS, some overdue, with siblings."""
        rng = np.random.default_rng(seed)
        first_note = self._id()
        self._next_id += count
        all_gaps, all_grades = sm2_histories(count, rng)
        cards = []
        for number, length in enumerate(rng.integers(1, 8, count)):
            gaps = all_gaps[number, : length + 1].tolist()
            last = int(rng.integers(1, 1.1 * gaps[-1] + 2))
            day = last + sum(gaps[:-1])
            rows = learned(day)
            usual_ms = 8000 * rng.lognormal(0, 0.5)
            for (gap, following), grade in zip(
                pairwise(gaps), all_grades[number].tolist(), strict=False
            ):
                day -= gap
                rows.append(
                    Row(day, grade, REVIEW, following, 2500, int(usual_ms * rng.lognormal(0, 0.5)))
                )
            sibling = {"nid": first_note + number // 2, "ord": number % 2}
            cards.append((rows, {"due": gaps[-1] - last} | sibling | fields))
        return self.add_many(cards)

    def add_deck(self, name, **options):
        """With a preset of its own."""
        deck = self.col.decks.get(self.col.decks.id(name))
        deck["conf"] = self.col.decks.add_config_returning_id(name)
        self.col.decks.save(deck)
        self.options(deck["id"], **options)
        return deck["id"]

    def options(self, deck=1, **changes):
        config = self.col.decks.config_dict_for_deck_id(deck)
        for name, value in changes.items():
            config[name] = config.get(name, {}) | value if isinstance(value, dict) else value
        self.col.decks.update_config(config)

    def switch_on(self, **settings):
        usual = {"enabled": True, "keeps_up": self.keeps_up}
        changes = load_presets(self.col).changes(
            lambda preset: replace(preset.settings, **usual | settings)
        )
        save_settings(self.col, check_settings(self.col, changes).changes)

    def view(self):
        return CollectionView(self.col)

    def settings(self, deck=1):
        return load_presets(self.col).of_deck(deck).settings

    def apply(self, plan, **options):
        apply_plan(self.col, plan, **options)
        return plan

    def reschedule(self, card_ids=None, **options):
        return self.apply(plan_reschedule(self.view(), card_ids, **options))

    def plan_delay(self, days):
        """Plans a write that moves every other card, for tests of what any write must do."""
        view = self.view()
        cards = cards_to_move(view, view.all_cards)
        dates = cards.builder.dates
        chosen = np.flatnonzero(dates.reviews.movable)[::2]
        dates.move(chosen, np.maximum(dates.due[chosen], 0) + days)
        return cards.plan("Delay")

    def delay(self, days):
        return self.apply(self.plan_delay(days))

    def spread(self, days=None, search=""):
        return self.apply(plan_spreading(self.view(), search, days=days))

    def catch_up(self, search="", minutes=None):
        view = CollectionView(self.col, accept_stale=True)
        session = catch_up_session(view, search, minutes=minutes)
        start_session(self.col, session)
        return session

    def switch_on_as_recommended(self):
        """Makes the default clicks of the first-run dialog, and returns the forecast it shows."""
        view = self.view()
        ticks = []
        forecasts = []
        for preset in view.presets_with_cards():
            policies = policies_of(view, preset)
            ticks.append(recommended_ticks(preset, policies))
            forecast = policies.recommended.forecast
            forecasts.append(forecast if ticks[-1].is_on else forecast.declined())
        changes = changes_to_switch_on(view.presets, ticks)
        self.apply(plan_switching_on(self.col, changes, view.store))
        return Forecast.together(forecasts)

    def move_waiting_cards(self):
        plan = plan_waiting_cards(CollectionView(self.col, accept_stale=True))
        return len(self.apply(plan, automatic=True).moves) if plan else 0

    def plan_exam(self, days, minutes=6, search=""):
        exam = Exam(search, str(self.view().clock.date + timedelta(days)), minutes)
        return plan_new_exam(self.view(), exam)

    def stop(self, preset_id=None):
        return self.apply(plan_stop(self.view(), preset_id))

    def roll_back(self):
        return self.apply(plan_last_rollback(self.view()))

    def update_phones(self):
        view = self.view()
        policies = {preset.key: policy_of(view, preset) for preset in view.presets.enabled}
        update_script(self.col, wanted_script(view, policies))

    def install_script(self, body):
        update_script(self.col, PhoneScript(body, inputs=str(len(body)), expires=1))

    def script(self):
        return self.col.get_config("cardStateCustomizer", "")

    def buttons(self, card_id, buttons=None):
        """Anki's states for the card, changed as the reviewer's hook changes them."""
        states = self.col._backend.get_scheduling_states(card_id)
        if custom_data := self.col.get_card(card_id).custom_data:
            states.current.custom_data = custom_data
        buttons = buttons or AnswerButtons.ready_made(self.view())
        buttons.choose(card_id, states).apply(states)
        return states

    def answer(self, card_id, grade, states=None, taken_ms=None):
        states = states or self.col._backend.get_scheduling_states(card_id)
        new = (states.again, states.hard, states.good, states.easy)[grade - 1]
        self.col.sched.answer_card(
            CardAnswer(
                card_id=card_id,
                current_state=states.current,
                new_state=new,
                rating=grade - 1,
                answered_at_millis=int(time.time() * 1000),
                milliseconds_taken=taken_ms or (20_000 if grade == 1 else 8000),
            )
        )

    def due(self, card_id):
        card = self.col.get_card(card_id)
        return (card.odue if card.odid else card.due) - self.today

    def due_today(self):
        return len(self.col.find_cards("prop:due<=0 is:review -is:suspended"))

    def table(self, name, columns="*"):
        return self.col.db.all(f"select {columns} from {name} order by id")

    def cards(self):
        return self.table("cards", SCHEDULING)

    def pass_a_day(self):
        """Moves the past back by a day, which is the same as moving today on."""
        self._move_settings_back()
        self.col.close()
        with closing(sqlite3.connect(self.path)) as db, db:
            indexes = db.execute("select name, sql from sqlite_master where tbl_name = 'revlog'")
            _table, *indexes = indexes.fetchall()
            db.executescript(
                f"""
                pragma synchronous = off;
                update col set crt = crt - {DAY_SECONDS};
                {"".join(f"drop index {name};" for name, _sql in indexes)}
                create temp table log as select * from revlog;
                update log set id = id - {DAY_SECONDS * 1000};
                delete from revlog;
                insert into revlog select * from log;
                {"".join(f"{sql};" for _name, sql in indexes)}
                update cards set due = due - {DAY_SECONDS} where queue = 1;
                update cards set data = json_set(data, '$.lrt', (data ->> 'lrt') - {DAY_SECONDS})
                    where data like '%lrt%';
                update cards set mod = mod - {DAY_SECONDS} where mod > {DAY_SECONDS} and odid;
                """
            )
        self.col = Collection(str(self.path))
        self._move_records_back()
        self.col.sched.deck_due_tree()  # as on the deck screen, which unburies yesterday's cards

    def _move_settings_back(self):
        def earlier(found):
            if "-" in found[0]:
                return str(date.fromisoformat(found[0]) - timedelta(1))
            return str(int(found[0]) - DAY_SECONDS * 1000)

        for deck in self.col.decks.all():
            if "sspMmc" in deck:
                deck["sspMmc"]["created"] -= DAY_SECONDS
                self.col.decks.update_dict(deck)
        for config in self.col.decks.all_config():
            if note := config.get("formerSteps"):
                note["created"] -= DAY_SECONDS
                note["chosen_ms"] -= DAY_SECONDS * 1000
                self.col.decks.update_config(config)
        if stored := self.col.get_config("sspMmc", None):
            # Dates and times, but not the ids of presets and decks.
            text = re.sub(r'\d{4}-\d\d-\d\d|(?<=": )\d{13}\b', earlier, json.dumps(stored))
            stored = json.loads(text)
            for entry in stored["presets"].values():
                times = entry["chosen"].get("switched_ms", [])
                times[:] = [time_ms - DAY_SECONDS * 1000 for time_ms in times]
            self.col.set_config("sspMmc", stored)

    def _move_records_back(self):
        for record in list_records(folder_of(self.path)):
            with np.load(record.path) as stored:
                content = dict(stored)
            content["touched_ms"] = content["touched_ms"] - DAY_SECONDS * 1000
            np.savez(record.path, **content | {"created": self.col.crt})

    def start_session(self):
        view = CollectionView(self.col, accept_stale=True)
        return start_exam_session(view, view.presets.exams[0])

    def exam_status(self):
        view = CollectionView(self.col, accept_stale=True)
        return status_of(view, view.presets.exams[0])

    def _id(self):
        self._next_id += 1
        return self._next_id


_CARD_COLUMNS = ("nid", "did", "ord", "type", "queue", "due", "ivl", "factor", "reps", "data")
SCHEDULING = "id, did, type, queue, due, ivl, factor, reps, lapses, left, odue, odid"


def rows_of(path, query):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(query).fetchall()
