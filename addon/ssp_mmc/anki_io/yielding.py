"""Makes our writes yield, which means that they lose to the user's changes on other devices.

Anki's sync settles each conflict by time of change, and keeps the later version whole. So while we
write, temporary SQLite triggers stop those times from moving forward. They act inside Anki's own
calls, so the write can be undone as usual, and it yields as soon as it commits.

The triggers that hold times back act only while the config key `_KEY` exists. We set that key and
remove it within one transaction, so it is never stored. The switch is a config key because Anki
clears its undo history on any SQL statement that writes.
"""

import json
import random
from collections.abc import Callable
from contextlib import suppress

from anki.collection import Collection, OpChanges
from anki.errors import BackendError

from ..translation import _
from .database import database

_KEY = "sspMmcWriting"
_SECONDS_BACK_RANGE = (60, 1060)
_luck = random.Random()

_FIELD = f"(select cast(val as text) ->> '{{}}' from config where key = '{_KEY}')"
_SECONDS_BACK = _FIELD.format("seconds_back")
_COLLECTION_MOD = _FIELD.format("collection_mod")
_TRIGGERS = (
    "create temp table ssp_mmc_former_mods (id integer primary key, mod integer)",
    # A card's `mod` goes back to before its last change. An equal `mod` would not be enough,
    # because setting a flag on another device leaves `mod` as it was. A card that is waiting to be
    # sent may hold a change of the user's, so it loses only one second. That keeps it from tying
    # with its own earlier version, which the server may have taken in a sync that was cut off.
    f"""create temp trigger ssp_mmc_cards after update of usn on cards when {_SECONDS_BACK} begin
        update cards set mod = old.mod - iif(old.usn < 0, 1, {_SECONDS_BACK}) where id = old.id;
        insert into ssp_mmc_former_mods values (old.id, old.mod)
        on conflict do update set mod = max(mod, excluded.mod);
    end""",
    # Once the user flags a card that we have written, the card must no longer yield, so it gets its
    # former `mod` back.
    """create temp trigger ssp_mmc_flags after update of flags on cards
    when new.flags != old.flags begin
        update cards set mod = max(cards.mod, former.mod) from ssp_mmc_former_mods as former
        where cards.id = old.id and former.id = old.id;
    end""",
    # A preset keeps its time, because the server refuses a preset that is older than the server's.
    f"""create temp trigger ssp_mmc_presets after update of usn on deck_config
    when {_SECONDS_BACK} begin
        update deck_config set mtime_secs = old.mtime_secs where id = old.id;
    end""",
    # The collection's `mod` decides whose preferences a sync keeps. Anki sets it last in every
    # change, so this trigger also removes the key once `_finish` has marked the write as over.
    f"""create temp trigger ssp_mmc_collection after update of mod on col
    when {_COLLECTION_MOD} is not null begin
        update col set mod = {_COLLECTION_MOD};
        delete from config where key = '{_KEY}' and not {_SECONDS_BACK};
    end""",
)


def write(
    col: Collection, action: Callable[[], object], *, title: str = "", uses_sql: bool = False
) -> OpChanges:
    """Runs `action` as one transaction that yields. With a title, it is also one undo step.

    Pass `uses_sql` if the action writes with SQL. Such an action cannot be undone. A write that
    starts inside another write becomes part of the outer one.
    """
    if col.get_config(_KEY, None):
        action()
        return OpChanges()
    install_triggers(col)
    # One millisecond more is enough for Anki to see that there is something to sync.
    mod = col.mod + 1

    def yielding() -> None:
        # The amount is random, so that two computers that date the same card do not tie.
        seconds_back = _luck.randint(*_SECONDS_BACK_RANGE)
        col.set_config(_KEY, {"seconds_back": seconds_back, "collection_mod": mod})
        action()
        _finish(col, mod, uses_sql=uses_sql)

    if uses_sql or not title:
        database(col).transact(yielding)
        return OpChanges()
    step = col.add_custom_undo_entry(f"SSP-MMC: {title}")
    try:
        database(col).transact(yielding)
    except BaseException:
        _drop_undo_step(col, step)
        raise
    return col.merge_undo_entries(step)


def install_triggers(col: Collection) -> None:
    """Installs the triggers if they are missing, which clears Anki's undo history.

    The triggers last until the collection closes.
    """
    db = database(col)

    def install() -> None:
        for statement in _TRIGGERS:
            db.execute(statement)
        _finish(col, col.mod, uses_sql=True)

    if not db.scalar("select 1 from sqlite_temp_master where name = 'ssp_mmc_cards'"):
        db.transact(install)


def _finish(col: Collection, mod: int, *, uses_sql: bool) -> None:
    """Marks the write as over, by setting `seconds_back` to 0.

    Anki then sets the collection's `mod` once more, either after `set_config` or on committing any
    SQL. That fires the trigger which puts `mod` in its place and removes the key.
    """
    over = {"seconds_back": 0, "collection_mod": mod}
    if uses_sql:
        statement = "insert or replace into config values (?, 0, 0, cast(? as blob))"
        database(col).execute(statement, _KEY, json.dumps(over))
    else:
        col.set_config(_KEY, over)


def _drop_undo_step(col: Collection, step: int) -> None:
    """Removes the undo step of a failed write, so that Undo and Redo cannot offer half of it.

    The database itself has already rolled back.
    """
    with suppress(BackendError):  # After an error of its own, Anki has no undo history left.
        col.merge_undo_entries(step)
        col.undo()
        col.add_custom_undo_entry(_("Cancelled"))
