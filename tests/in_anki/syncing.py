import json
from pathlib import Path

from anki.collection import Collection
from anki.deck_config_pb2 import UpdateDeckConfigsRequest
from aqt.operations.deck import update_deck_configs

from reviewing import told_once
from sync_server import full_sync, sync_server


def with_a_phone(anki):
    mw = anki.mw
    base = Path(anki.mw.pm.base)
    window = anki.open_window()
    window.tab.form.phones.setChecked(True)
    anki.switch_on()
    with sync_server(base / "server") as endpoint:
        auth = full_sync(anki.col, endpoint, upload=True)
        mw.pm.set_custom_sync_url(endpoint)
        mw.pm.set_sync_key(auth.hkey)
        phone = Collection(str(base / "phone.anki2"))
        full_sync(phone, endpoint, upload=False)

        # Applying offers a sync first, and previews again after it.
        before = anki.dates()
        tab = anki.tab(window, "RescheduleTab")
        tab.apply_button.click()
        anki.until(lambda: anki.session.synced_at)
        anki.settle()
        told_once(anki, "Sync first")
        assert anki.dates() == before

        lapsed, passed = (int(card) for card in tab.plan.moves.card_id[:2])
        phone._backend.grade_now(card_ids=[lapsed], rating=0)
        phone._backend.grade_now(card_ids=[passed], rating=2)
        anki.pause(1100)
        tab.apply_button.click()
        anki.settle()
        script = anki.col.get_config("cardStateCustomizer")
        anki.pause(1100)
        phone.set_config("cardStateCustomizer", "")
        phone.sync_collection(auth, sync_media=False)
        anki.session.synced_at = 0
        mw.on_sync_button_clicked()
        anki.until(lambda: anki.session.synced_at)
        anki.settle()
        assert anki.col.get_card(lapsed).type == 3
        assert anki.col.get_card(passed).reps == phone.db.scalar(
            "select count() from revlog where cid = ?", passed
        )
        assert anki.col.get_config("cardStateCustomizer") == script != ""
        assert tab.plan.is_empty


def other_reschedulers(anki):
    anki.switch_on().close()
    screen = anki.col.decks.get_deck_configs_for_update(1)
    config = screen.all_config[0].config
    config.config.desired_retention = 0.8
    request = UpdateDeckConfigsRequest(
        target_deck_id=1, configs=[config], fsrs=True, fsrs_reschedule=True
    )
    update_deck_configs(parent=anki.mw, input=request).run_in_background()
    anki.settle()
    told_once(anki, "Reschedule cards on change")
    assert set(anki.session.policies.answering.tunings) == {"1-0.8"}

    helper = Path(anki.mw.addonManager.addonsFolder(), "759844606")
    helper.mkdir()
    (helper / "__init__.py").touch()
    (helper / "config.json").write_text(json.dumps({"auto_reschedule_after_sync": True}))
    for _ in range(2):
        anki.session.policies.refresh()
        anki.settle()
    told_once(anki, "FSRS Helper")
