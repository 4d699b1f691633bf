"""Opens Anki's card browser on some cards."""

from collections.abc import Iterable

import aqt


def browse(card_ids: Iterable[int]) -> None:
    aqt.dialogs.open("Browser", aqt.mw, search=(f"cid:{','.join(map(str, card_ids))}",))
