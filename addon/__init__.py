"""What Anki loads."""

from .ssp_mmc.gui.startup import start

start()
