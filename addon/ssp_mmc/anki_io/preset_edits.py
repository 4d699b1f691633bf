"""Edits Anki's presets. Call this inside `yielding.write`. This module needs no numpy."""

from collections.abc import Container, Iterator
from contextlib import contextmanager

from anki.collection import Collection
from anki.deck_config_pb2 import DeckConfig, UpdateDeckConfigsRequest
from anki.decks import DEFAULT_DECK_ID


@contextmanager
def editing_presets(
    col: Collection, preset_ids: Container[int]
) -> Iterator[dict[int, DeckConfig.Config]]:
    """Yields the options of these presets by id, and saves them afterwards.

    This uses the same call as the deck options screen, because Anki can undo only that call.
    """
    screen = col.decks.get_deck_configs_for_update(DEFAULT_DECK_ID)
    configs = [entry.config for entry in screen.all_config if entry.config.id in preset_ids]
    yield {config.id: config.config for config in configs}
    # The request also sets every collection-wide option, so we pass on their present values.
    options = {
        field.name: value
        for field, value in screen.ListFields()
        if field.name in UpdateDeckConfigsRequest.DESCRIPTOR.fields_by_name
    }
    # With no target deck, no deck changes its preset or its limits.
    request = UpdateDeckConfigsRequest(target_deck_id=0, configs=configs, **options)
    col.decks.update_deck_configs(request)
